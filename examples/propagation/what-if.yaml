# The same set, asking before every DELETE. Give it to `kascade replay --with`.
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
  syncOptions: [Delete=confirm]
