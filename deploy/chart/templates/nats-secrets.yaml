{{- /* One file, because a generated password is different each time that it is rendered. */ -}}
{{- if and (eq .Values.target "service") (not .Values.nats.credsSecret) }}
{{- $passwords := dict }}
{{- range $role := list "watcher" "policy" "executor" "reader" "route" }}
{{- $kept := lookup "v1" "Secret" $.Release.Namespace (printf "kascade-nats-%s" $role) | dig "data" "password" "" | b64dec }}
{{- $_ := set $passwords $role (get $.Values.nats.passwords $role | default $kept | default (randAlphaNum 32)) }}
---
apiVersion: v1
kind: Secret
{{ include "kascade.metadata" (list $ (printf "nats-%s" $role)) }}
data:
  password: {{ get $passwords $role | b64enc | quote }}
{{- end }}
---
apiVersion: v1
kind: Secret
{{ include "kascade.metadata" (list $ "nats") }}
data:
  users.conf: {{ include "kascade.natsUsers" (list $ $passwords) | printf "%s\n" | b64enc }}
  {{- if not .Values.nats.url }}
  nats.conf: {{ include "kascade.natsServer" (list $ $passwords.route) | printf "%s\n" | b64enc }}
  {{- end }}
{{- end }}
