{{- /* They are templates so that an upgrade updates them. Helm refuses objects that another release owns. */ -}}
{{- if and (eq .Values.target "service") .Values.crds.install }}
{{- $documents := regexSplit "(?m)^---\\s*$" (.Files.Get "files/crds.yaml") -1 }}
{{- if include "kascade.publisher" . }}
{{- $documents = append $documents (.Files.Get "files/published-resource-crd.yaml") }}
{{- end }}
{{- range $documents }}
{{- $crd := fromYaml . }}
{{- $live := lookup $crd.apiVersion $crd.kind "" $crd.metadata.name }}
{{- $owner := list (dig "metadata" "annotations" "meta.helm.sh/release-namespace" "" $live) (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $live) }}
{{- if or (not $live) (deepEqual $owner (list $.Release.Namespace $.Release.Name)) }}
{{- $_ := set $crd.metadata "annotations" (dict "helm.sh/resource-policy" "keep") }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
{{- end }}
