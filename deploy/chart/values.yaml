# Required. Unique among the agents of a source, of a service cluster and of a bus. It cannot change later.
agent: ""

# Required. The kinds that the agent's sets may name, related ones too. It gets rights on these and no others.
kinds: []
#  - { group: example.com, resource: databases, syncStatus: true }
#  - { group: example.com, resource: caches, copyAs: { group: redis.example.com, resource: clusters } }
#  - { group: "", resource: secrets }                    # a related kind with origin: source
#  - { group: "", resource: secrets, origin: service }   # and one that is sent back
#  - { group: example.com, resource: backups, relatedStatus: true }   # a related kind whose entry has syncStatus
#  - { group: "", resource: secrets, origin: service, markOriginals: true } # sent back from a namespace that tenants share

# `service` is the release itself. `source` is for `helm template`: only the RBAC to apply on the source.
target: service

source:
  # Lets the executor make a namespace on the source, for an entry of related that sends objects back into another.
  createNamespaces: false
  # Secrets of yours in this namespace. Each has the key `kubeconfig`, beside any files that it refers to.
  secrets:
    watcher: kascade-source-watcher
    executor: kascade-source-executor
    publisher: kascade-source-publisher
  # For kcp: the APIExportEndpointSlice, and the APIExport if its name differs.
  endpointSlice: ""
  apiExport: ""
  # RBAC subjects on the source. A service with none gets the ServiceAccount kascade-AGENT-SERVICE there.
  subjects:
    watcher: []
    executor: []
    publisher: []

image:
  repository: kascade
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

logLevel: info

# The pods' user and group. `assigned` leaves them to the cluster. `auto` is that on OpenShift, and 65532 elsewhere.
userId: auto

crds:
  # The release manages the CRDs unless they are there already and belong to someone else.
  install: true

# Each service also takes podAnnotations, nodeSelector, tolerations, affinity and priorityClassName.
watcher:
  replicas: 2
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 1Gi }
  maxUnavailable: 1
  autoscaling: { enabled: false, minReplicas: 2, maxReplicas: 4, cpuPercent: 80 }
  # Any other flag, by its variable: { KASCADE_MAX_IN_FLIGHT: "512" }
  env: {}
policy:
  replicas: 2
  resources:
    requests: { cpu: 100m, memory: 128Mi }
    limits: { memory: 512Mi }
  maxUnavailable: 1
  autoscaling: { enabled: false, minReplicas: 2, maxReplicas: 4, cpuPercent: 80 }
  env: {}
executor:
  replicas: 2
  resources:
    requests: { cpu: 100m, memory: 128Mi }
    limits: { memory: 512Mi }
  maxUnavailable: 1
  autoscaling: { enabled: false, minReplicas: 2, maxReplicas: 8, cpuPercent: 80 }
  env: {}
# For kcp: publishes each PublishedResource's schema, and keeps a CopySet for it. It has one replica.
publisher:
  enabled: false
  # A label selector, such as agent=eu. Default: every PublishedResource.
  selector: ""
  resources:
    requests: { cpu: 50m, memory: 128Mi }
    limits: { memory: 512Mi }
  env: {}

nats:
  # Your own servers, separated by commas. Empty: the release runs NATS itself.
  url: ""
  # Replicas of each stream, and the number of bundled servers: 1, 3 or 5.
  replicas: 1
  # A Secret with ca.crt, and for the bundled servers tls.crt and tls.key. It turns TLS on.
  tlsSecret: ""
  # For watcher, policy, executor, reader and route. One that is left out is generated, and kept across upgrades.
  passwords: {}
  # With `url`, instead of passwords: a Secret with watcher.creds, policy.creds and executor.creds.
  credsSecret: ""
  # It also takes podAnnotations, nodeSelector, tolerations, affinity and priorityClassName.
  bundled:
    image: nats:2.15-alpine
    storage: 4Gi
    storageClass: ""
    resources:
      requests: { cpu: 100m, memory: 128Mi }
      limits: { memory: 1Gi }

networkPolicy:
  enabled: true
  # Egress rules by which the watcher, the executor and the publisher reach both APIs.
  apiEgress:
    - ports: [{ port: 443 }, { port: 6443 }]
  # Egress rules by which the watcher, policy and the executor reach `nats.url`.
  natsEgress:
    - ports: [{ port: 4222 }]
  # Peers that may read /metrics, and peers that may connect to the bundled NATS.
  metricsFrom:
    - namespaceSelector: {}
  natsFrom: []

# A PodMonitor and a PrometheusRule, for the Prometheus Operator.
monitoring:
  enabled: false
  labels: {}
