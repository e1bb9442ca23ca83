{{- if eq .Values.target "service" }}
{{- $nats := .Values.nats }}
{{- range $service := list "watcher" "policy" "executor" (include "kascade.publisher" $) | compact }}
{{- $values := index $.Values $service }}
{{- $it := list $ $service $values }}
{{- $usesApis := ne $service "policy" }}
{{- $usesBus := ne $service "publisher" }}

{{- $env := dict "KASCADE_AGENT" $.Values.agent "KASCADE_AGENT_NAMESPACE" $.Release.Namespace }}
{{- $_ := set $env "KASCADE_LOG_LEVEL" $.Values.logLevel }}
{{- $_ := set $env "KASCADE_HEALTH_HOST" "0.0.0.0" }}
{{- $_ := set $env "KASCADE_HEALTH_PORT" "8080" }}
{{- if $usesBus }}
{{- $_ := set $env "KASCADE_NATS_URL" (include "kascade.natsUrl" $) }}
{{- if $nats.credsSecret }}
{{- $_ := set $env "KASCADE_NATS_CREDS" (printf "/etc/kascade/nats-user/%s.creds" $service) }}
{{- else }}
{{- $_ := set $env "KASCADE_NATS_USER" (include "kascade.natsUser" $it) }}
{{- $_ := set $env "KASCADE_NATS_PASSWORD_FILE" "/etc/kascade/nats-user/password" }}
{{- end }}
{{- if $nats.tlsSecret }}
{{- $_ := set $env "KASCADE_NATS_CA" "/etc/kascade/nats-ca/ca.crt" }}
{{- end }}
{{- else if $values.selector }}
{{- $_ := set $env "KASCADE_PUBLISHED_RESOURCE_SELECTOR" $values.selector }}
{{- end }}
{{- if $usesApis }}
{{- $_ := set $env "KASCADE_SOURCE_KUBECONFIG" "/etc/kascade/source/kubeconfig" }}
{{- with $.Values.source.endpointSlice }}
{{- $_ := set $env "KASCADE_ENDPOINT_SLICE" . }}
{{- end }}
{{- else }}
{{- $_ := set $env "KASCADE_NATS_REPLICAS" (toString $nats.replicas) }}
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "kascade.metadata" $it }}
automountServiceAccountToken: false
---
apiVersion: apps/v1
kind: Deployment
{{ include "kascade.metadata" $it }}
spec:
  {{- if not $usesBus }}
  # Two with different selectors would undo each other's work.
  strategy: { type: Recreate }
  replicas: 1
  {{- else if not $values.autoscaling.enabled }}
  replicas: {{ $values.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "kascade.selector" $it | nindent 6 }}
  template:
    metadata:
      labels: {{- include "kascade.labels" $it | nindent 8 }}
      {{- with $values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: kascade-{{ $service }}
      automountServiceAccountToken: {{ $usesApis }}
      {{- include "kascade.podSpec" $it | nindent 6 }}
      containers:
        - name: {{ $service }}
          image: {{ printf "%s:%s" $.Values.image.repository ($.Values.image.tag | default $.Chart.AppVersion) | quote }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args: [run, {{ $service }}]
          env:
            - name: KASCADE_REPLICA
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            {{- range $name, $value := mergeOverwrite $env ($values.env | default dict) }}
            - { name: {{ $name | quote }}, value: {{ $value | quote }} }
            {{- end }}
          ports:
            - { name: health, containerPort: 8080 }
          livenessProbe:
            httpGet: { path: /healthz, port: health }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: health }
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{- toYaml $values.resources | nindent 12 }}
          {{- include "kascade.containerSecurity" $ | nindent 10 }}
          # Whole volumes: the kubelet does not update a subPath.
          volumeMounts:
            {{- if $usesBus }}
            - { name: nats-user, mountPath: /etc/kascade/nats-user, readOnly: true }
            {{- if $nats.tlsSecret }}
            - { name: nats-ca, mountPath: /etc/kascade/nats-ca, readOnly: true }
            {{- end }}
            {{- end }}
            {{- if $usesApis }}
            - { name: source, mountPath: /etc/kascade/source, readOnly: true }
            {{- end }}
      volumes:
        {{- if $usesBus }}
        - name: nats-user
          secret:
            {{- if $nats.credsSecret }}
            secretName: {{ $nats.credsSecret | quote }}
            items: [{ key: {{ $service }}.creds, path: {{ $service }}.creds }]
            {{- else }}
            secretName: kascade-nats-{{ $service }}
            {{- end }}
        {{- with $nats.tlsSecret }}
        - name: nats-ca
          secret:
            secretName: {{ . | quote }}
            items: [{ key: ca.crt, path: ca.crt }]
        {{- end }}
        {{- end }}
        {{- if $usesApis }}
        - name: source
          secret:
            secretName: {{ index $.Values.source.secrets $service | default (print "kascade-source-" $service) | quote }}
        {{- end }}
{{- if $usesBus }}
---
{{ include "kascade.disruptionBudget" (list $ $service $values.maxUnavailable) }}
{{- end }}
{{- if ($values.autoscaling).enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
{{ include "kascade.metadata" $it }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: kascade-{{ $service }} }
  minReplicas: {{ $values.autoscaling.minReplicas }}
  maxReplicas: {{ $values.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: {{ $values.autoscaling.cpuPercent }} }
{{- end }}
{{- end }}
{{- end }}
