# What kascade syncagent needs on the service cluster beyond api-syncagent's rights.
# Put in the namespace of --namespace, and the name of api-syncagent's ServiceAccount.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: kascade, namespace: kcp-system }
rules:
  - { apiGroups: [kascade.dev], resources: [copysets], verbs: [get, list, watch, create, patch] }
  - { apiGroups: [kascade.dev], resources: [syncrequests], verbs: [get, list, watch] }
  - { apiGroups: [kascade.dev], resources: [copysets/status, syncrequests/status], verbs: [patch] }
  - { apiGroups: [""], resources: [configmaps], resourceNames: [kascade-defaults], verbs: [get, list, watch] }
  - { apiGroups: [""], resources: [events], verbs: [create] }
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, watch, create, update, patch, delete] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: kascade, namespace: kcp-system }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: kascade }
subjects:
  - { kind: ServiceAccount, name: api-syncagent, namespace: kcp-system }
