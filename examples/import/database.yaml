# A tenant's objects, for the set that published-resource.yaml becomes.
apiVersion: example.com/v1
kind: Database
metadata:
  name: orders
  namespace: default
spec:
  passwordSecret: orders-password
---
apiVersion: v1
kind: Secret
metadata:
  name: orders-password
  namespace: default
stringData:
  password: change-me
