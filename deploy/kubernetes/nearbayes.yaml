apiVersion: apps/v1
kind: Deployment
metadata:
  name: nearbayes
spec:
  # No `replicas`: the autoscaler owns the number.
  selector:
    matchLabels: {app.kubernetes.io/name: nearbayes}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nearbayes
        # The usual scrape job for annotated pods copies their labels, and the alerts need this one.
        job: nearbayes
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8000"}
    spec:
      # Or a Service named nearbayes would set NEARBAYES_PORT=tcp://... in every pod.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 40 # the drain, then up to 30 s for requests in flight
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: nearbayes}
      containers:
        - name: nearbayes
          image: registry.example/nearbayes:0.3.0 # the image that you built and pushed
          ports:
            - {name: http, containerPort: 8000}
          envFrom:
            - configMapRef: {name: nearbayes, optional: true} # It may hold any other setting.
          env:
            - {name: NEARBAYES_MODELS, value: /live}
            - name: NEARBAYES_API_KEYS
              valueFrom:
                secretKeyRef: {name: nearbayes, key: api-keys}
          volumeMounts:
            - {name: live, mountPath: /live, readOnly: true}
            - {name: corrections, mountPath: /corrections, readOnly: true}
          resources:
            requests: {cpu: "1", memory: 256Mi}
            limits: {memory: 512Mi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          startupProbe:
            httpGet: {path: /health/ready, port: http}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /health/ready, port: http}
            periodSeconds: 2
            failureThreshold: 2
          livenessProbe:
            httpGet: {path: /health/live, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
      volumes:
        - name: live
          # An empty folder gives the bundled models. For your own, replace the next line with
          # persistentVolumeClaim: {claimName: nearbayes-live}
          emptyDir: {}
        - name: corrections
          secret: {secretName: nearbayes-corrections, optional: true}
---
apiVersion: v1
kind: Service
metadata:
  name: nearbayes
spec:
  selector: {app.kubernetes.io/name: nearbayes}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: nearbayes
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: nearbayes}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nearbayes
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: nearbayes}
