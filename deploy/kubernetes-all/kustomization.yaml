# The workers, and around them the rest of the loop: webhooks in, the console, and actions out.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [../kubernetes, ingest.yaml, console.yaml, act.yaml]

labels:
  - pairs: {app.kubernetes.io/part-of: ccc-router}

images:
  - {name: ccc-router, newTag: 0.3.0}

patches:
  - {path: pod.yaml, target: {kind: Deployment}}
