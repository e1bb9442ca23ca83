apiVersion: v1
kind: Namespace
metadata:
  name: hold
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: orders
  namespace: hold
spec:
  selector:
    matchLabels:
      app: orders
  template:
    metadata:
      labels:
        app: orders
    spec:
      containers:
        - name: main
          image: postgres:17
