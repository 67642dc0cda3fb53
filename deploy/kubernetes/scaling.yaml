apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: ccc-router
spec:
  scaleTargetRef: {kind: StatefulSet, name: ccc-router}
  minReplicaCount: 2
  # CCC_PARTITIONS. More workers than that would have nothing to score.
  maxReplicaCount: 4
  advanced:
    horizontalPodAutoscalerConfig:
      # Each change pauses all workers, and the lag of that pause must not cause another.
      behavior:
        scaleUp: {stabilizationWindowSeconds: 120}
        scaleDown: {stabilizationWindowSeconds: 900}
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: BROKER
        consumerGroup: PREFIX
        topic: INPUT_TOPIC
        lagThreshold: "2000"
        offsetResetPolicy: earliest
    - type: kafka
      metadata:
        bootstrapServers: BROKER
        consumerGroup: PREFIX
        topic: PREFIX.by-thread
        lagThreshold: "2000"
        offsetResetPolicy: earliest
