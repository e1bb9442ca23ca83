{{- /* Roles for people. The chart binds none of them. */ -}}
{{- if eq .Values.target "service" }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "kascade.metadata" (list $ "view") }}
rules:
- { apiGroups: [kascade.dev], resources: [copysets, syncrequests], verbs: [get, list, watch] }
- { apiGroups: [""], resources: [configmaps], resourceNames: [kascade-defaults], verbs: [get, list, watch] }
- { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list] }
- { apiGroups: [""], resources: [secrets], resourceNames: [kascade-nats-reader], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "kascade.metadata" (list $ "request") }}
rules:
- { apiGroups: [kascade.dev], resources: [copysets], verbs: [get, list, watch] }
- { apiGroups: [kascade.dev], resources: [syncrequests], verbs: [get, list, watch, create, delete] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kascade:{{ .Release.Namespace }}:approve
rules:
{{- include "kascade.kindRules" (list $ "service" "get, list, watch, patch" "get, list, watch") }}
{{- end }}
