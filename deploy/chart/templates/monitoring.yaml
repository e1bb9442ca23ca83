{{- if and (eq .Values.target "service") .Values.monitoring.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ include "kascade.metadata" (list $ "metrics") }}
  {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: kascade }
  podMetricsEndpoints:
    - { port: health, path: /metrics }
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "kascade.metadata" (list $ "alerts") }}
  {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec: {{- .Files.Get "files/alerts.yaml" | replace "AGENT" .Values.agent | fromYaml | toYaml | nindent 2 }}
{{- end }}
