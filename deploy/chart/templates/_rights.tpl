{{/* The kinds as one side has them, as JSON: copyAs names the side that is not the origin. Takes (list $ SIDE). */}}
{{- define "kascade.kindsOn" -}}
{{- $side := index . 1 }}
{{- $kinds := list }}
{{- range $kind := (index . 0).Values.kinds }}
{{- if and .copyAs (ne $side (.origin | default "source")) }}
{{- $kind = merge (pick $kind "origin" "syncStatus" "relatedStatus" "markOriginals") .copyAs }}
{{- end }}
{{- $kinds = append $kinds $kind }}
{{- end }}
{{- toJson $kinds }}
{{- end }}

{{/* One rule for each kind. Takes (list $ SIDE VERBS_FOR_ORIGIN_SOURCE VERBS_FOR_ORIGIN_SERVICE). */}}
{{- define "kascade.kindRules" -}}
{{- $verbs := dict "source" (index . 2) "service" (index . 3) }}
{{- range include "kascade.kindsOn" . | fromJsonArray }}
- { apiGroups: [{{ .group | quote }}], resources: [{{ .resource | quote }}], verbs: [{{ get $verbs (.origin | default "source") }}] }
{{- end }}
{{- end }}

{{/* A related object's status is written on the side that is not its origin. Takes (list $ SIDE). */}}
{{- define "kascade.relatedStatusRules" -}}
{{- $side := index . 1 }}
{{- range include "kascade.kindsOn" . | fromJsonArray }}
{{- if and .relatedStatus (ne $side (.origin | default "source")) }}
- { apiGroups: [{{ .group | quote }}], resources: [{{ .resource }}/status], verbs: [update] }
{{- end }}
{{- end }}
{{- end }}

{{/* Reads the CRDs of the kinds, to tell a CRD's deletion from its objects'. Takes (list $ VERBS). */}}
{{- define "kascade.definitionRule" -}}
{{- $names := list }}
{{- range include "kascade.kindsOn" (list (index . 0) "source") | fromJsonArray }}
{{- if contains "." .group }}
{{- $names = append $names (printf "%s.%s" .resource .group) }}
{{- end }}
{{- end }}
{{- /* A rule without names would cover every CRD. */}}
{{- if $names }}
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: {{ $names | uniq | toJson }}
  verbs: [{{ index . 1 }}]
{{- end }}
{{- end }}

{{/* Takes (list $ SERVICE). */}}
{{- define "kascade.sourceRules" -}}
{{- $root := index . 0 }}
{{- if eq (index . 1) "watcher" }}
{{- include "kascade.kindRules" (list $root "source" "list, watch" "list, watch") }}
{{- include "kascade.definitionRule" (list $root "get, list, watch") }}
{{- else }}
{{- include "kascade.kindRules" (list $root "source" "get, list, patch, update" "get, list, create, update, delete") }}
{{- range include "kascade.kindsOn" (list $root "source") | fromJsonArray }}
{{- if .syncStatus }}
- { apiGroups: [{{ .group | quote }}], resources: [{{ .resource }}/status], verbs: [update, patch] }
{{- end }}
{{- end }}
{{- include "kascade.relatedStatusRules" (list $root "source") }}
{{- if $root.Values.source.createNamespaces }}
- { apiGroups: [""], resources: [namespaces], verbs: [create] }
{{- end }}
{{- include "kascade.definitionRule" (list $root "get") }}
- { apiGroups: [""], resources: [events], verbs: [create] }
{{- end }}
{{- end }}

{{/* kcp grants verbs on all of an export's content, not kind by kind. Takes (list $ SERVICE). */}}
{{- define "kascade.kcpRules" -}}
{{- $values := (index . 0).Values }}
{{- $slice := list "get" "list" "watch" }}
{{- $content := list "get" "list" "watch" }}
{{- if eq (index . 1) "executor" }}
{{- $slice = list "get" }}
{{- $content = list "get" "list" "patch" "create" }}
{{- range $values.kinds }}
{{- if .syncStatus }}{{ $content = append $content "update" }}{{ end }}
{{- if eq (.origin | default "") "service" }}{{ $content = concat $content (list "update" "delete") }}{{ end }}
{{- end }}
{{- end }}
- { nonResourceURLs: [/], verbs: [access] }
- apiGroups: [apis.kcp.io]
  resources: [apiexportendpointslices]
  resourceNames: [{{ $values.source.endpointSlice | quote }}]
  verbs: {{ toJson $slice }}
- apiGroups: [apis.kcp.io]
  resources: [apiexports/content]
  resourceNames: [{{ $values.source.apiExport | default $values.source.endpointSlice | quote }}]
  verbs: {{ $content | uniq | toJson }}
{{- end }}

{{/* It lists the export's content to tell whether a change of schema would cost tenants anything. */}}
{{- define "kascade.publisherRules" -}}
{{- $slice := .Values.source.endpointSlice | quote }}
{{- $export := .Values.source.apiExport | default .Values.source.endpointSlice | quote }}
- { nonResourceURLs: [/], verbs: [access] }
- { apiGroups: [apis.kcp.io], resources: [apiexportendpointslices], resourceNames: [{{ $slice }}], verbs: [get, list, watch] }
- { apiGroups: [apis.kcp.io], resources: [apiexports], resourceNames: [{{ $export }}], verbs: [get, list, watch, patch] }
- { apiGroups: [apis.kcp.io], resources: [apiexports/content], resourceNames: [{{ $export }}], verbs: [get, list] }
- { apiGroups: [apis.kcp.io], resources: [apiresourceschemas], verbs: [get, create] }
- { apiGroups: [""], resources: [events], verbs: [create] }
{{- end }}
