apiVersion: v1
kind: Namespace
metadata:
  name: undo
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: ledger
  namespace: undo
spec:
  selector:
    matchLabels:
      app: ledger
  template:
    metadata:
      labels:
        app: ledger
    spec:
      containers:
        - name: main
          image: postgres:17
