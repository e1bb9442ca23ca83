{{- if and (eq .Values.target "service") .Values.networkPolicy.enabled }}
{{- $network := .Values.networkPolicy }}
{{- $dnsPorts := "{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }" }}
{{- /* A policy sees the port of the DNS pods, not of their Service. */}}
{{- if include "kascade.onOpenShift" $ }}
{{- $dnsPorts = print $dnsPorts ", { port: 5353, protocol: UDP }, { port: 5353, protocol: TCP }" }}
{{- end }}
{{- $dns := printf "{ ports: [%s] }" $dnsPorts }}
{{- $natsPods := dict "podSelector" (dict "matchLabels" (include "kascade.selector" (list $ "nats") | fromYaml)) | toJson }}
{{- range $service := list "watcher" "policy" "executor" (include "kascade.publisher" $) | compact }}
{{- $it := list $ $service }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "kascade.metadata" $it }}
spec:
  podSelector:
    matchLabels: {{- include "kascade.selector" $it | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- /* A rule with no peers would admit everyone. */}}
  {{- with $network.metricsFrom }}
  ingress:
    - { from: {{ toJson . }}, ports: [{ port: 8080 }] }
  {{- end }}
  egress:
    - {{ $dns }}
    {{- if ne $service "publisher" }}
    {{- if $.Values.nats.url }}
    {{- range $network.natsEgress }}
    - {{ toJson . }}
    {{- end }}
    {{- else }}
    - { to: [{{ $natsPods }}], ports: [{ port: 4222 }] }
    {{- end }}
    {{- end }}
    {{- if ne $service "policy" }}
    {{- range $network.apiEgress }}
    - {{ toJson . }}
    {{- end }}
    {{- end }}
{{- end }}
{{- if not .Values.nats.url }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "kascade.metadata" (list $ "nats") }}
spec:
  podSelector:
    matchLabels: {{- include "kascade.selector" (list $ "nats") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{ port: 4222 }]
      from:
        - podSelector: { matchLabels: { app.kubernetes.io/name: kascade } }
        {{- range $network.natsFrom }}
        - {{ toJson . }}
        {{- end }}
    - { from: [{{ $natsPods }}], ports: [{ port: 6222 }] }
  egress:
    - {{ $dns }}
    - { to: [{{ $natsPods }}], ports: [{ port: 6222 }] }
{{- end }}
{{- end }}
