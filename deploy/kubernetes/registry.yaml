apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: ccc-registry
spec:
  # Every worker mounts it, so it needs a storage class that several nodes can share.
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 5Gi}
