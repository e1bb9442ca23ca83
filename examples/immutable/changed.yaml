apiVersion: v1
kind: ConfigMap
metadata:
  name: release
  namespace: immutable
data:
  version: v2
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: immutable
data:
  version: v2
