# Kubernetes chooses by kind, which leaves a Job's pods. The rule makes an exception for one component.
apiVersion: kascade.dev/v1alpha1
kind: CopySet
metadata:
  name: rules
  namespace: kascade-system
spec:
  resources:
    - apiVersion: batch/v1
      kind: Job
      namespaces: [rules]
  garbageCollect:
    propagation: auto
    rules:
      - selector:
          componentNames: [scratch]
        propagation: cascading
