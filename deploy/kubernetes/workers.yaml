apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: ccc-router
spec:
  # No `replicas`: the scaler owns that number.
  serviceName: ccc-router
  podManagementPolicy: Parallel
  minReadySeconds: 10
  selector:
    matchLabels: {app.kubernetes.io/name: ccc-router}
  template:
    metadata:
      labels: {app.kubernetes.io/name: ccc-router}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}
    spec:
      automountServiceAccountToken: false
      # They would set CCC_* variables, after the service's name.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: ccc-router}
      containers:
        - name: worker
          image: ccc-router
          envFrom:
            - configMapRef: {name: ccc-router}
            - secretRef: {name: ccc-router, optional: true}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {cpu: "2", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/ccc/state}
            - {name: registry, mountPath: /var/lib/ccc/registry}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: registry
          persistentVolumeClaim: {claimName: ccc-registry}
        - name: scratch
          emptyDir: {}
  volumeClaimTemplates:
    - metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: ccc-router
spec:
  clusterIP: None
  # A worker that is rebuilding its cache is still to be scraped.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: ccc-router}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ccc-router
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: ccc-router}
