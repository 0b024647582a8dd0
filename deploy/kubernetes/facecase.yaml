# One pod watches the cameras in its Secret. For more cameras, copy this file under another name.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: facecase
spec:
  serviceName: facecase
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: facecase, app.kubernetes.io/instance: facecase}
  template:
    metadata:
      labels: {app.kubernetes.io/name: facecase, app.kubernetes.io/instance: facecase}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: facecase
          image: localhost/facecase:0.1.0 # build it from deploy/Dockerfile, and put your registry here
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: facecase, key: redis-password}
            - {name: FACECASE_REDIS, value: "redis://:$(REDIS_PASSWORD)@facecase-redis:6379"}
            - {name: FACECASE_CONFIG, value: /etc/facecase/facecase.toml}
          ports:
            - {name: https, containerPort: 8570}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 3Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          startupProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            periodSeconds: 5
            failureThreshold: 60
          # Not /healthz: that fails while Redis is away, and a restart would lose the events that wait for it.
          livenessProbe:
            tcpSocket: {port: https}
            periodSeconds: 20
          volumeMounts:
            - {name: config, mountPath: /etc/facecase, readOnly: true}
            - {name: state, mountPath: /data, subPath: data}
            - {name: state, mountPath: /cache, subPath: cache}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          secret:
            secretName: facecase
            items: [{key: facecase.toml, path: facecase.toml}]
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: facecase
spec:
  selector: {app.kubernetes.io/name: facecase, app.kubernetes.io/instance: facecase}
  ports:
    - {name: https, port: 8570, targetPort: https}
