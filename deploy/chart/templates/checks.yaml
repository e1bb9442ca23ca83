{{- /* Mistakes that values.schema.json cannot see, or cannot explain. */ -}}
{{- $_ := required "agent is not set: give this agent a name that no other agent of its source has" .Values.agent }}
{{- if not .Values.kinds }}
{{- $_ := required "kinds is empty: list what the agent may copy, such as {group: batch, resource: jobs}" "" }}
{{- end }}
{{- range .Values.kinds }}
{{- if and .syncStatus (eq (.origin | default "") "service") }}
{{- fail (printf "kinds: %s has origin service, so it has no source to send a status to: remove syncStatus, or write relatedStatus" .resource) }}
{{- end }}
{{- end }}
{{- if and .Values.source.apiExport (not .Values.source.endpointSlice) }}
{{- fail "source.apiExport needs source.endpointSlice" }}
{{- end }}
{{- if and (include "kascade.publisher" .) (not .Values.source.endpointSlice) }}
{{- fail "publisher.enabled needs source.endpointSlice: it publishes to an APIExport on kcp" }}
{{- end }}
{{- if and .Values.nats.credsSecret (not .Values.nats.url) }}
{{- fail "nats.credsSecret needs nats.url: the bundled servers take passwords" }}
{{- end }}
{{- range $service := list "watcher" "policy" "executor" (include "kascade.publisher" $) | compact }}
{{- $values := index $.Values $service }}
{{- if and ($values.autoscaling).enabled (gt (int $values.autoscaling.minReplicas) (int $values.autoscaling.maxReplicas)) }}
{{- fail (printf "%s.autoscaling: minReplicas is above maxReplicas" $service) }}
{{- end }}
{{- range pick ($values.env | default dict) "KASCADE_AGENT" "KASCADE_AGENT_NAMESPACE" "KASCADE_ENDPOINT_SLICE" "KASCADE_REPLICA" | keys }}
{{- fail (printf "%s.env cannot set %s: the chart sets it for all services" $service .) }}
{{- end }}
{{- if hasKey ($values.env | default dict) "KASCADE_HEALTH_PORT" }}
{{- fail (printf "%s.env cannot set KASCADE_HEALTH_PORT: the probes and the NetworkPolicies use 8080" $service) }}
{{- end }}
{{- end }}
{{- if eq .Values.target "service" }}
{{- $installed := lookup "apps/v1" "Deployment" .Release.Namespace "kascade-executor" | dig "metadata" "labels" "kascade.dev/agent" .Values.agent }}
{{- if ne $installed .Values.agent }}
{{- fail (printf "the namespace %s belongs to the agent %s, whose name is in its sources' finalizers. Install another agent in another namespace" .Release.Namespace $installed) }}
{{- end }}
{{- else if .Release.IsUpgrade }}
{{- fail "target=source is for helm template: an upgrade to it would remove the agent" }}
{{- end }}
