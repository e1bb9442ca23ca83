{{- if and (eq .Values.target "service") (not .Values.nats.url) }}
{{- $nats := .Values.nats }}
{{- $it := list $ "nats" $nats.bundled }}
apiVersion: v1
kind: Service
{{ include "kascade.metadata" $it }}
spec:
  clusterIP: None
  # The servers must find each other to become ready.
  publishNotReadyAddresses: true
  selector: {{- include "kascade.selector" $it | nindent 4 }}
  ports:
    - { name: client, port: 4222 }
    - { name: cluster, port: 6222 }
---
apiVersion: apps/v1
kind: StatefulSet
{{ include "kascade.metadata" $it }}
spec:
  serviceName: kascade-nats
  replicas: {{ $nats.replicas }}
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "kascade.selector" $it | nindent 6 }}
  template:
    metadata:
      labels: {{- include "kascade.labels" $it | nindent 8 }}
      {{- with $nats.bundled.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      automountServiceAccountToken: false
      {{- include "kascade.podSpec" $it | nindent 6 }}
      containers:
        - name: nats
          image: {{ $nats.bundled.image | quote }}
          # The server ends, and so restarts, when its passwords, certificate or peers change. A reload is not
          # enough: after one, a cluster of version 2.9 stops routing replies to the clients that it dropped.
          # It also ends on a full disk, and then starts without its history: a server that cannot write carries no work.
          command:
            - sh
            - -c
            - |
              sum() { cat /etc/nats/config/* {{ if $nats.tlsSecret }}/etc/nats/tls/* {{ end }}| cksum; }
              full() { stat -f -c '%a %S' /var/lib/nats/ | awk '{ free = $1 * $2 } END { exit !(NR && free < 4194304) }'; }
              if full; then
                echo "The disk is full: dropping the history" >&2
                rm -rf /var/lib/nats/jetstream
              fi
              server=$$$$
              loaded=`sum`
              while sleep 2 && kill -0 $server; do
                if [ "`sum`" != "$loaded" ] || full; then kill $server; fi
              done &
              exec nats-server --config /etc/nats/config/nats.conf
          env:
            - name: POD_NAME
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
          ports:
            - { name: client, containerPort: 4222 }
            - { name: cluster, containerPort: 6222 }
            - { name: monitor, containerPort: 8222 }
          # After one failed write a stream takes no other, and only the full check shows that. A server that is
          # catching up fails it too, so a start may take ten minutes.
          startupProbe:
            httpGet: { path: /healthz, port: monitor }
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 300
          livenessProbe:
            httpGet: { path: /healthz, port: monitor }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /healthz, port: monitor }
            timeoutSeconds: 5
          resources: {{- toYaml $nats.bundled.resources | nindent 12 }}
          {{- include "kascade.containerSecurity" $ | nindent 10 }}
          volumeMounts:
            - { name: store, mountPath: /var/lib/nats }
            - { name: config, mountPath: /etc/nats/config, readOnly: true }
            {{- if $nats.tlsSecret }}
            - { name: tls, mountPath: /etc/nats/tls, readOnly: true }
            {{- end }}
      volumes:
        - { name: config, secret: { secretName: kascade-nats } }
        {{- with $nats.tlsSecret }}
        - { name: tls, secret: { secretName: {{ . | quote }} } }
        {{- end }}
  volumeClaimTemplates:
    - metadata: { name: store }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $nats.bundled.storageClass }}
        storageClassName: {{ . | quote }}
        {{- end }}
        resources: { requests: { storage: {{ $nats.bundled.storage }} } }
---
{{ include "kascade.disruptionBudget" (list $ "nats" 1) }}
{{- end }}
