# Set the image and the domains, then:
#   kubectl create secret generic leakbell --from-env-file=.env
#   kubectl apply -f config/kubernetes.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: leakbell
data:
  leakbell.yaml: |
    api:
      key: ${WHITEINTEL_API_KEY}
    domains: [example.com]
    channels:
      slack:
        type: slack
        url: ${SLACK_WEBHOOK_URL}
    http:
      listen: 0.0.0.0:8080
---
# SQLite and its lock files need a local or block volume. On NFS or SMB, locks fail and the database can be corrupted.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: leakbell
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 5Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: leakbell
spec:
  # One pod owns the volume, so the old one must be gone before the new one starts.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: leakbell
  template:
    metadata:
      labels:
        app.kubernetes.io/name: leakbell
    spec:
      # A mail that is being sent may take 30 seconds. Cut off, it would be sent again.
      terminationGracePeriodSeconds: 45
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: leakbell
          image: registry.example.com/leakbell:0.1.0
          envFrom:
            - secretRef:
                name: leakbell
          env:
            # Outranks a value that came with the .env.
            - name: LEAKBELL_DATA_DIR
              value: /data/leakbell
          ports:
            - name: http
              containerPort: 8080
          # No probe uses /readyz: it would take the pages and metrics away just when they explain a problem.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 30
            timeoutSeconds: 10
            failureThreshold: 4
          resources:
            requests: { cpu: 50m, memory: 192Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: config, mountPath: /etc/leakbell, readOnly: true }
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: config
          configMap:
            name: leakbell
        - name: data
          persistentVolumeClaim:
            claimName: leakbell
        - name: tmp
          emptyDir: {}
