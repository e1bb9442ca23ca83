# What each NATS user may do. AGENT stands for the agent's name, with underscores for its dots.
# An ack has two forms: the longer one begins with the JetStream domain and a hash of the account.
watcher:
  publish:
    allow:
      - kascade.AGENT.journal.observation.>
      - kascade.AGENT.configurations.*
  subscribe:
    allow:
      - kascade-inbox.AGENT.watcher.>
      - kascade.AGENT.*.outcome.>
policy:
  publish:
    allow:
      - kascade.AGENT.journal.decision.>
      - kascade.AGENT.journal.unreadable
      - $JS.API.STREAM.*.kascade_AGENT_journal
      - $JS.API.STREAM.*.kascade_AGENT_deletions
      - $JS.API.STREAM.*.kascade_AGENT_configurations
      - $JS.API.STREAM.MSG.GET.kascade_AGENT_configurations
      - $JS.API.CONSUMER.INFO.kascade_AGENT_journal.*
      - $JS.API.CONSUMER.CREATE.kascade_AGENT_journal.>
      - $JS.API.CONSUMER.DURABLE.CREATE.kascade_AGENT_journal.*
      - $JS.API.CONSUMER.MSG.NEXT.kascade_AGENT_journal.policy
      - $JS.ACK.kascade_AGENT_journal.policy.>
      - $JS.ACK.*.*.kascade_AGENT_journal.policy.>
    deny:
      - $JS.API.STREAM.DELETE.*
      - $JS.API.STREAM.PURGE.*
      - $JS.API.STREAM.RESTORE.*
      - $JS.API.STREAM.SNAPSHOT.*
  subscribe:
    allow:
      - kascade-inbox.AGENT.policy.>
executor:
  publish:
    allow:
      - kascade.AGENT.journal.outcome.>
      - kascade.AGENT.deletions.outcome.>
      - kascade.AGENT.journal.unreadable
      - $JS.API.CONSUMER.INFO.kascade_AGENT_journal.executor
      - $JS.API.CONSUMER.MSG.NEXT.kascade_AGENT_journal.executor
      - $JS.ACK.kascade_AGENT_journal.executor.>
      - $JS.ACK.*.*.kascade_AGENT_journal.executor.>
  subscribe:
    allow:
      - kascade-inbox.AGENT.executor.>
reader:
  publish:
    allow:
      - $JS.API.STREAM.INFO.kascade_AGENT_journal
      - $JS.API.STREAM.INFO.kascade_AGENT_deletions
      - $JS.API.STREAM.INFO.kascade_AGENT_configurations
      - $JS.API.STREAM.MSG.GET.kascade_AGENT_journal
      - $JS.API.STREAM.MSG.GET.kascade_AGENT_deletions
      - $JS.API.STREAM.MSG.GET.kascade_AGENT_configurations
  subscribe:
    allow:
      - kascade-inbox.AGENT.reader.>
