# A cluster of three nodes. It needs an etcd at http://etcd:2379, the image of the Dockerfile, and a token:
#   kubectl create secret generic troupe --from-literal=token="$(openssl rand -hex 32)"
apiVersion: v1
kind: Service
metadata:
  name: troupe
spec:
  # An MCP session lives on one node. Any other request may go to any.
  sessionAffinity: ClientIP
  selector: {app: troupe}
  ports: [{name: http, port: 7700}]
---
# Nodes reach each other by these names, also while they drain.
apiVersion: v1
kind: Service
metadata:
  name: troupe-nodes
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: troupe}
  ports: [{name: http, port: 7700}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: troupe
spec:
  serviceName: troupe-nodes
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: troupe}
  template:
    metadata:
      labels: {app: troupe}
    spec:
      terminationGracePeriodSeconds: 80
      automountServiceAccountToken: false
      # Kubernetes would otherwise set TROUPE_ variables for the services above.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        # The runtime's default profile forbids the user namespaces that Chromium's sandbox is made of.
        seccompProfile: {type: Unconfined}
      containers:
        - name: troupe
          image: troupe:latest
          env:
            - name: POD
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: TROUPE_TOKEN
              valueFrom: {secretKeyRef: {name: troupe, key: token}}
            - {name: TROUPE_ETCD, value: "http://etcd:2379"}
            - {name: TROUPE_ADVERTISE, value: "http://$(POD).troupe-nodes:7700"}
          ports: [{name: http, containerPort: 7700}]
          readinessProbe:
            httpGet: {path: /ready, port: http}
          livenessProbe:
            httpGet: {path: /health, port: http}
            timeoutSeconds: 10
          lifecycle:
            # The service stops sending requests before the drain begins.
            preStop: {exec: {command: [sleep, "5"]}}
          resources:
            requests: {cpu: "2", memory: 8Gi}
            # Admission keeps instances under this.
            limits: {memory: 8Gi}
          securityContext:
            allowPrivilegeEscalation: false
          volumeMounts:
            - {name: home, mountPath: /home/troupe}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - name: shm
          emptyDir: {medium: Memory}
  volumeClaimTemplates:
    - metadata: {name: home}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
