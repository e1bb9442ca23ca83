# A copy is re-created when, and only when, its update changes what cannot change.
apiVersion: kascade.dev/v1alpha1
kind: CopySet
metadata:
  name: immutable
  namespace: kascade-system
spec:
  resources:
    - apiVersion: v1
      kind: ConfigMap
      namespaces: [immutable]
  syncOptions: [Force=if-immutable-fields-updated]
