{{- if eq .Values.target "source" }}
{{- range $service := list "watcher" "executor" (include "kascade.publisher" $) | compact }}
{{- $it := list $ $service }}
{{- $role := printf "kascade-source:%s:%s" $.Values.agent $service }}
{{- $subjects := index $.Values.source.subjects $service }}
{{- if not $subjects }}
{{- $account := printf "kascade-%s-%s" $.Values.agent $service }}
{{- $subjects = list (dict "kind" "ServiceAccount" "name" $account "namespace" $.Release.Namespace) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $account }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "kascade.labels" $it | nindent 4 }}
automountServiceAccountToken: false
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $role }}
  labels: {{- include "kascade.labels" $it | nindent 4 }}
rules:
{{- if eq $service "publisher" }}
{{- include "kascade.publisherRules" $ }}
{{- else }}
{{- include (ternary "kascade.sourceRules" "kascade.kcpRules" (empty $.Values.source.endpointSlice)) $it }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $role }}
  labels: {{- include "kascade.labels" $it | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $role | quote }} }
subjects: {{- toYaml $subjects | nindent 2 }}
{{- end }}
{{- end }}
