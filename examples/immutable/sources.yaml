apiVersion: v1
kind: Namespace
metadata:
  name: immutable
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: release
  namespace: immutable
data:
  version: v1
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: immutable
data:
  version: v1
