apiVersion: v1
kind: Namespace
metadata:
  name: rules
---
apiVersion: batch/v1
kind: Job
metadata:
  name: report
  namespace: rules
  labels:
    app.oam.dev/component: report
spec:
  template:
    metadata:
      labels:
        app: report
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
---
apiVersion: batch/v1
kind: Job
metadata:
  name: scratch
  namespace: rules
  labels:
    app.oam.dev/component: scratch
spec:
  template:
    metadata:
      labels:
        app: scratch
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
