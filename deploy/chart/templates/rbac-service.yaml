{{- if eq .Values.target "service" }}
{{- $namespace := .Release.Namespace }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kascade:{{ $namespace }}:watcher
rules:
{{- include "kascade.kindRules" (list $ "service" "list, watch" "list, watch") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "kascade.metadata" (list $ "watcher") }}
rules:
- { apiGroups: [kascade.dev], resources: [copysets], verbs: [list, watch, patch] }
- { apiGroups: [kascade.dev], resources: [syncrequests], verbs: [list, watch] }
- { apiGroups: [kascade.dev], resources: [copysets/status, syncrequests/status], verbs: [patch] }
- { apiGroups: [""], resources: [configmaps], resourceNames: [kascade-defaults], verbs: [list, watch] }
- { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list, watch, create, patch, delete] }
- { apiGroups: [""], resources: [events], verbs: [create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kascade:{{ $namespace }}:executor
rules:
{{- include "kascade.kindRules" (list $ "service" "get, list, create, patch, update, delete" "get, list") }}
{{- include "kascade.relatedStatusRules" (list $ "service") }}
{{- range include "kascade.kindsOn" (list $ "service") | fromJsonArray }}
{{- if .markOriginals }}
- { apiGroups: [{{ .group | quote }}], resources: [{{ .resource | quote }}], verbs: [patch] }
{{- end }}
{{- if and (not .group) (eq .resource "pods") }}
- { apiGroups: [""], resources: [pods/resize], verbs: [patch] }
{{- end }}
{{- end }}
- { apiGroups: [""], resources: [namespaces], verbs: [create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "kascade.metadata" (list $ "executor") }}
rules:
- { apiGroups: [kascade.dev], resources: [copysets], verbs: [get, list] }
- { apiGroups: [kascade.dev], resources: [copysets/status], verbs: [patch] }
- { apiGroups: [kascade.dev], resources: [syncrequests], verbs: [get] }
- { apiGroups: [""], resources: [configmaps], resourceNames: [kascade-defaults], verbs: [get] }
- { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, patch] }
{{- if include "kascade.publisher" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kascade:{{ $namespace }}:publisher
rules:
- { apiGroups: [syncagent.kcp.io], resources: [publishedresources], verbs: [list, watch] }
- { apiGroups: [syncagent.kcp.io], resources: [publishedresources/status], verbs: [patch] }
- { apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list, watch] }
- { apiGroups: [""], resources: [events], verbs: [create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "kascade.metadata" (list $ "publisher") }}
rules:
- { apiGroups: [kascade.dev], resources: [copysets], verbs: [list, watch, create, patch] }
{{- end }}
{{- range $service := list "watcher" "executor" (include "kascade.publisher" $) | compact }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kascade:{{ $namespace }}:{{ $service }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "kascade:{{ $namespace }}:{{ $service }}" }
subjects: [{ kind: ServiceAccount, name: kascade-{{ $service }}, namespace: {{ $namespace | quote }} }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "kascade.metadata" (list $ $service) }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: kascade-{{ $service }} }
subjects: [{ kind: ServiceAccount, name: kascade-{{ $service }}, namespace: {{ $namespace | quote }} }]
{{- end }}
{{- end }}
