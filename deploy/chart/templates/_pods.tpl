{{/* Takes (list $ COMPONENT). Names are fixed: an agent has its namespace to itself. */}}
{{- define "kascade.selector" -}}
app.kubernetes.io/name: kascade
app.kubernetes.io/component: {{ index . 1 }}
{{- end }}

{{- define "kascade.labels" -}}
{{- $root := index . 0 -}}
{{ include "kascade.selector" . }}
app.kubernetes.io/instance: {{ $root.Release.Name | quote }}
kascade.dev/agent: {{ $root.Values.agent | quote }}
{{- end }}

{{/* The metadata of kascade-COMPONENT. */}}
{{- define "kascade.metadata" -}}
metadata:
  name: kascade-{{ index . 1 }}
  namespace: {{ (index . 0).Release.Namespace | quote }}
  labels: {{- include "kascade.labels" . | nindent 4 }}
{{- end }}

{{/* Empty unless it runs. An upgrade with --reuse-values may have no such value. */}}
{{- define "kascade.publisher" -}}
{{- if (.Values.publisher).enabled }}publisher{{ end }}
{{- end }}

{{/* Empty on any other cluster. */}}
{{- define "kascade.onOpenShift" -}}
{{- if .Capabilities.APIVersions.Has "security.openshift.io/v1" }}true{{ end }}
{{- end }}

{{/* Empty if the cluster assigns it. An upgrade with --reuse-values may have no such value. */}}
{{- define "kascade.userId" -}}
{{- $chosen := .Values.userId | default "auto" }}
{{- if not (kindIs "string" $chosen) }}{{ int64 $chosen }}
{{- else if and (eq $chosen "auto") (not (include "kascade.onOpenShift" .)) }}65532
{{- end }}
{{- end }}

{{/* What every pod's spec has. Takes (list $ COMPONENT ITS_VALUES). */}}
{{- define "kascade.podSpec" -}}
# Service links would be variables that begin with KASCADE_, as flags do.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  {{- with include "kascade.userId" (index . 0) }}
  runAsUser: {{ . }}
  runAsGroup: {{ . }}
  fsGroup: {{ . }}
  {{- end }}
  seccompProfile: { type: RuntimeDefault }
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "kascade.selector" . | nindent 8 }}
{{- with (index . 0).Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
{{- with pick (index . 2) "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{- define "kascade.containerSecurity" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}

{{/* Takes (list $ COMPONENT MAX_UNAVAILABLE). */}}
{{- define "kascade.disruptionBudget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "kascade.metadata" . }}
spec:
  maxUnavailable: {{ index . 2 }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "kascade.selector" . | nindent 6 }}
{{- end }}
