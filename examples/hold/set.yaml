# Deleting a source removes its copy only after an approval. No annotation can change that.
apiVersion: kascade.dev/v1alpha1
kind: CopySet
metadata:
  name: hold
  namespace: kascade-system
spec:
  resources:
    - apiVersion: apps/v1
      kind: StatefulSet
      namespaces: [hold]
  syncOptions: [Prune=confirm]
  locked: [Prune]
