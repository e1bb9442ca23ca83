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

{{/* What every pod's spec has. Takes (list $ COMPONENT ITS_VALUES). */}}
{{- define "kascade.podSpec" -}}
# Service links would be variables that begin with KASCADE_, as flags do.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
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
