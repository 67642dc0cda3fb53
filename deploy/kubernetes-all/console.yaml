apiVersion: apps/v1
kind: Deployment
metadata:
  name: ccc-console
spec:
  # It keeps one file, which one process may use.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: ccc-console}
  template:
    metadata:
      labels: {app.kubernetes.io/name: ccc-console}
    spec:
      containers:
        - name: ccc
          image: ccc-router
          args: [console]
          envFrom:
            - configMapRef: {name: ccc-router}
            - secretRef: {name: ccc-router, optional: true}
            - secretRef: {name: ccc-console}
          volumeMounts:
            - {name: state, mountPath: /var/lib/ccc/state}
            - {name: registry, mountPath: /var/lib/ccc/registry}
      volumes:
        - name: registry
          persistentVolumeClaim: {claimName: ccc-registry}
        - name: state
          persistentVolumeClaim: {claimName: ccc-console}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: ccc-console
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: ccc-console
spec:
  selector: {app.kubernetes.io/name: ccc-console}
  ports:
    - {name: http, port: 8080, targetPort: http}
