{{/* The bundled servers' host names, separated by spaces. */}}
{{- define "kascade.natsHosts" -}}
{{- range until (int .Values.nats.replicas) }}{{ if . }} {{ end }}kascade-nats-{{ . }}.kascade-nats.{{ $.Release.Namespace }}.svc{{ end }}
{{- end }}

{{- define "kascade.natsUrl" -}}
{{- .Values.nats.url | default (printf "nats://%s:4222" (include "kascade.natsHosts" . | replace " " ":4222,nats://")) }}
{{- end }}

{{/* Takes (list $ ROLE). */}}
{{- define "kascade.natsUser" -}}
kascade-{{ (index . 0).Values.agent }}-{{ index . 1 }}
{{- end }}

{{/* The users of one agent, in NATS's configuration language. Takes (list $ PASSWORDS). */}}
{{- define "kascade.natsUsers" -}}
{{- $root := index . 0 }}
{{- $passwords := index . 1 }}
{{- $permissions := $root.Files.Get "files/nats-permissions.yaml" | replace "AGENT" (replace "." "_" $root.Values.agent) | fromYaml -}}
users: [
{{- range $role, $granted := $permissions }}
  {{ dict "user" (include "kascade.natsUser" (list $root $role)) "password" (get $passwords $role) "permissions" $granted | toRawJson }}
{{- end }}
]
{{- end }}

{{/* Takes (list $ ROUTE_PASSWORD). */}}
{{- define "kascade.natsServer" -}}
{{- $root := index . 0 }}
{{- $password := index . 1 }}
{{- $nats := $root.Values.nats }}
{{- $tls := `cert_file: "/etc/nats/tls/tls.crt", key_file: "/etc/nats/tls/tls.key", ca_file: "/etc/nats/tls/ca.crt"` -}}
server_name: $POD_NAME
listen: "0.0.0.0:4222"
http: "0.0.0.0:8222"
jetstream { store_dir: "/var/lib/nats" }
authorization {
  include "users.conf"
}
{{- if $nats.tlsSecret }}
tls { {{ $tls }} }
{{- end }}
{{- if gt (int $nats.replicas) 1 }}
cluster {
  name: kascade
  listen: "0.0.0.0:6222"
  no_advertise: true
  authorization { user: route, password: {{ $password | quote }} }
  {{- if $nats.tlsSecret }}
  tls { {{ $tls }} }
  {{- end }}
  routes: [
    {{- range include "kascade.natsHosts" $root | splitList " " }}
    "nats://route:{{ $password }}@{{ . }}:6222"
    {{- end }}
  ]
}
{{- end }}
{{- end }}
