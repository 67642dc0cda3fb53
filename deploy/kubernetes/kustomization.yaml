apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [workers.yaml, registry.yaml, scaling.yaml]

labels:
  - pairs: {app.kubernetes.io/part-of: ccc-router}

images:
  - {name: ccc-router, newTag: 0.3.0}

configMapGenerator:
  - name: ccc-router
    literals:
      - CCC_BROKER=kafka.kafka.svc:9092
      - CCC_INPUT_TOPIC=comments
      - CCC_PREFIX=ccc
      - CCC_PARTITIONS=4

# The scaler watches whatever the workers are set to read.
replacements:
  - source: {kind: ConfigMap, name: ccc-router, fieldPath: data.CCC_BROKER}
    targets:
      - select: {kind: ScaledObject}
        fieldPaths: [spec.triggers.0.metadata.bootstrapServers, spec.triggers.1.metadata.bootstrapServers]
  - source: {kind: ConfigMap, name: ccc-router, fieldPath: data.CCC_INPUT_TOPIC}
    targets:
      - select: {kind: ScaledObject}
        fieldPaths: [spec.triggers.0.metadata.topic]
  - source: {kind: ConfigMap, name: ccc-router, fieldPath: data.CCC_PREFIX}
    targets:
      - select: {kind: ScaledObject}
        fieldPaths: [spec.triggers.0.metadata.consumerGroup, spec.triggers.1.metadata.consumerGroup]
      - select: {kind: ScaledObject}
        fieldPaths: [spec.triggers.1.metadata.topic]
        options: {delimiter: ., index: 0}
