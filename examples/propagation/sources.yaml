apiVersion: v1
kind: Namespace
metadata:
  name: propagation
---
apiVersion: batch/v1
kind: Job
metadata:
  name: background
  namespace: propagation
  annotations:
    syncagent.kcp.io/deletion-propagation-policy: background
spec:
  template:
    metadata:
      labels:
        app: background
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
---
apiVersion: batch/v1
kind: Job
metadata:
  name: foreground
  namespace: propagation
  annotations:
    syncagent.kcp.io/deletion-propagation-policy: foreground
spec:
  template:
    metadata:
      labels:
        app: foreground
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
---
apiVersion: batch/v1
kind: Job
metadata:
  name: orphan
  namespace: propagation
  annotations:
    syncagent.kcp.io/deletion-propagation-policy: orphan
spec:
  template:
    metadata:
      labels:
        app: orphan
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
