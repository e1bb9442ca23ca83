# Prometheus rules. AGENT stands for the agent's name.
groups:
  - name: kascade-AGENT
    rules:
      - alert: KascadeWatcherDown
        expr: absent(kascade_watcher_shards{agent="AGENT"})
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "No watcher of AGENT is running, so nothing is copied or released." }
      - alert: KascadePolicyDown
        expr: absent(kascade_policy_backlog{agent="AGENT"} >= 0)
        for: 5m
        labels: { severity: critical, agent: "AGENT" }
        annotations: { summary: "No policy replica of AGENT is running and connected to NATS." }
      - alert: KascadeExecutorDown
        expr: absent(kascade_executor_backlog{agent="AGENT"} >= 0)
        for: 5m
        labels: { severity: critical, agent: "AGENT" }
        annotations: { summary: "No executor of AGENT is running and connected to NATS." }
      - alert: KascadeShardsUneven
        expr: sum by (agent) (kascade_watcher_shards{agent="AGENT"}) != 256
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "The watchers of AGENT serve {{ $value }} shards instead of 256. Check their Leases." }
      - alert: KascadeDeletionStuck
        expr: max by (agent) (kascade_oldest_pending_deletion_seconds{agent="AGENT"}) > 900
        for: 5m
        labels: { severity: warning }
        annotations:
          { summary: "A deleted source has waited {{ $value | humanizeDuration }} for AGENT. Run kascade status." }
      - alert: KascadeBudgetExhausted
        expr: max by (agent, set) (kascade_budget_holds{agent="AGENT"}) > 0
        labels: { severity: critical }
        annotations:
          {
            summary: "An exhausted deletion budget holds {{ $value }} copies in {{ $labels.set }}. Run kascade status.",
          }
      - alert: KascadeDeletionBurst
        expr: >-
          max by (agent, set) (kascade_recent_deletions{agent="AGENT"})
          >= on (agent) group_left min by (agent) (kascade_deletion_burst_threshold{agent="AGENT"})
        labels: { severity: critical }
        annotations: { summary: "{{ $value }} copies in {{ $labels.set }} were deleted or scheduled within 5 minutes." }
      - alert: KascadeSetNotReady
        # Suspending or deleting a set is deliberate, and a set that is being deleted waits out its grace period.
        expr: min by (agent, set) (kascade_set_ready{agent="AGENT", reason!~"Suspended|Draining"}) == 0
        for: 1m
        labels: { severity: warning }
        annotations: { summary: "The set {{ $labels.set }} is not ready. Run kascade status." }
      - alert: KascadePublishFailing
        expr: >-
          max by (agent) (kascade_publisher_stalled{agent="AGENT"}) > 0
          or max by (agent) (kascade_publisher_failing{agent="AGENT"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "A PublishedResource of AGENT is not applied. Read the publisher's log." }
      - alert: KascadeGracePeriodEnding
        expr: min by (agent, set) (kascade_next_grace_period_end_seconds{agent="AGENT"}) <= 3600
        labels: { severity: info }
        annotations:
          summary: >-
            A copy in {{ $labels.set }} is deleted in {{ $value | humanizeDuration }}, unless it is restored or retained.
      - alert: KascadeHoldsWaiting
        expr: max by (agent, set) (kascade_objects{agent="AGENT", standing="held"}) > 0
        for: 30m
        labels: { severity: warning }
        annotations: { summary: "{{ $value }} copies in {{ $labels.set }} wait for kascade approve or kascade retain." }
      - alert: KascadeObjectsFailing
        expr: max by (agent, set) (kascade_failing_objects{agent="AGENT"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "{{ $value }} objects in {{ $labels.set }} cannot be synced. Run kascade status." }
      - alert: KascadeSourcesHidden
        expr: max by (agent, set) (kascade_objects{agent="AGENT", standing="hidden"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "The sources of {{ $value }} copies in {{ $labels.set }} cannot be seen." }
      - alert: KascadeStrays
        expr: max by (agent, set) (kascade_objects{agent="AGENT", standing="stray"}) > 0
        for: 1h
        labels: { severity: info }
        annotations: { summary: "{{ $value }} copies in {{ $labels.set }} wait for a prune that nobody has requested." }
      - alert: KascadeBacklog
        expr: sum by (agent) (kascade_watcher_backlog{agent="AGENT"}) > 1000
        for: 15m
        labels: { severity: warning }
        annotations:
          { summary: "{{ $value }} objects wait for AGENT. Add executors, unless an API server is the limit." }
      - alert: KascadeUnreadableEvents
        expr: >-
          increase(kascade_policy_unreadable_events_total{agent="AGENT"}[15m]) > 0
          or increase(kascade_executor_unreadable_events_total{agent="AGENT"}[15m]) > 0
        labels: { severity: warning }
        annotations: { summary: "AGENT has set events aside. Check that its services run the same version." }
