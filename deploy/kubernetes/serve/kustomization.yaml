# `ccc serve` needs no Kafka and no workers, so it is applied by itself.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [serve.yaml]

labels:
  - pairs: {app.kubernetes.io/part-of: ccc-router}

images:
  - {name: ccc-router, newTag: 0.3.0}

# Beside workers, turn this on, and the servers follow the same rollouts.
# patches: [{path: registry.yaml}]
