apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: facecase-redis
spec:
  serviceName: facecase-redis
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: facecase-redis}
  template:
    metadata:
      labels: {app.kubernetes.io/name: facecase-redis}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:7.2
          # The password comes on standard input, which keeps it out of the list of processes.
          command:
            - sh
            - -c
            - |
              exec redis-server - <<END
              requirepass $REDISCLI_AUTH
              dir /data
              appendonly yes
              appendfsync always
              save ""
              maxmemory-policy noeviction
              END
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: facecase, key: redis-password}
          ports:
            - {name: redis, containerPort: 6379}
          resources:
            requests: {cpu: 100m, memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          readinessProbe:
            exec: {command: [sh, -c, "redis-cli ping | grep -q PONG"]}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: facecase-redis
spec:
  selector: {app.kubernetes.io/name: facecase-redis}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: facecase-redis
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: facecase-redis}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: facecase}
      ports:
        - {port: 6379, protocol: TCP}
