# A deleted source goes at once. Its copy runs on for a day, and can be had back until then.
apiVersion: kascade.dev/v1alpha1
kind: CopySet
metadata:
  name: undo
  namespace: kascade-system
spec:
  resources:
    - apiVersion: apps/v1
      kind: StatefulSet
      namespaces: [undo]
  garbageCollect:
    gracePeriod: 24h
