# No policy of its own: each Job's annotation says what becomes of its pod.
apiVersion: kascade.dev/v1alpha1
kind: CopySet
metadata:
  name: propagation
  namespace: kascade-system
spec:
  resources:
    - apiVersion: batch/v1
      kind: Job
      namespaces: [propagation]
