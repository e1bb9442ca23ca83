/** The labels, annotations and finalizers that Kascade reads or writes. Stored objects carry them: never rename one. */

/** What a tenant may write on a source. */
export const sourceKeys = {
  propagation: 'syncagent.kcp.io/deletion-propagation-policy',
  syncOptions: 'kascade.dev/sync-options',
  argoSyncOptions: 'argocd.argoproj.io/sync-options',
  gracePeriod: 'kascade.dev/grace-period',
} as const;

/** What an author may write for the order. These are content too, so a copy has them. */
export const orderKeys = {
  dependsOn: 'config.kubernetes.io/depends-on',
  wave: 'argocd.argoproj.io/sync-wave',
} as const;

/** The link from a copy to its source, in api-syncagent's keys. */
export const linkKeys = {
  agentLabel: 'syncagent.kcp.io/agent-name',
  workspaceLabel: 'syncagent.kcp.io/remote-object-cluster',
  namespaceHashLabel: 'syncagent.kcp.io/remote-object-namespace-hash',
  nameHashLabel: 'syncagent.kcp.io/remote-object-name-hash',
  namespace: 'syncagent.kcp.io/remote-object-namespace',
  name: 'syncagent.kcp.io/remote-object-name',
  workspacePath: 'syncagent.kcp.io/remote-object-workspace-path',
} as const;

/** Kascade's own marks. docs/reference.md says what each one holds. */
export const markKeys = {
  setLabel: 'kascade.dev/set',
  stateLabel: 'kascade.dev/state',
  heldLabel: 'kascade.dev/held',
  relatedLabel: 'kascade.dev/related',
  holdsCopiesLabel: 'kascade.dev/holds-copies',
  returnedByLabel: 'kascade.dev/returned-by',
  self: 'kascade.dev/self',
  sourceKind: 'kascade.dev/source-kind',
  digest: 'kascade.dev/digest',
  storedDigest: 'kascade.dev/stored-digest',
  authoredDigest: 'kascade.dev/authored-digest',
  mappedDigest: 'kascade.dev/mapped-digest',
  unmutated: 'kascade.dev/unmutated',
  basis: 'kascade.dev/basis',
  fields: 'kascade.dev/fields',
  repairs: 'kascade.dev/repairs',
  policy: 'kascade.dev/policy',
  uses: 'kascade.dev/uses',
  keptFor: 'kascade.dev/kept-for',
  leftOwners: 'kascade.dev/left-owners',
  hold: 'kascade.dev/hold',
  approved: 'kascade.dev/approved',
  schedule: 'kascade.dev/schedule',
  retainedFrom: 'kascade.dev/retained-from',
  returnedFor: 'kascade.dev/returned-for',
  sentTo: 'kascade.dev/sent-to',
} as const;

/** On a Namespace that Kascade makes: whose copies it is for. Nothing reads them, and they are no link. */
export const tenantKeys = {
  namespace: 'kascade.dev/source-namespace',
  workspace: 'kascade.dev/source-workspace',
  workspacePath: 'kascade.dev/source-workspace-path',
} as const;

/** The publisher's annotations. The last is an operator's, on a PublishedResource; the others are on its set. */
export const publisherKeys = {
  publishedResource: 'kascade.dev/published-resource',
  error: 'kascade.dev/publish-error',
  parkedPolicy: 'kascade.dev/parked-policy',
  acceptSchema: 'kascade.dev/accept-schema',
} as const;

/** On a set: the one agent that it is for, where several share a namespace. */
export const AGENT_LABEL = 'kascade.dev/agent';
/** On a watcher replica's Lease: its agent. */
export const WATCHER_LABEL = 'kascade.dev/watcher-of';
/** On the Lease that counts one tenant's DELETEs: its set, and the counts. */
export const BUDGET_LABEL = 'kascade.dev/budget-of';
export const SPENT_ANNOTATION = 'kascade.dev/spent';
/** The Lease that outlives sets, with an annotation for each kind in which they left retained copies. */
export const RETAINED_KINDS_LEASE = 'kascade-retained-kinds';
export const RETAINED_KIND_PREFIX = 'kascade.dev/retained-kind-';
export const SET_FINALIZER = 'kascade.dev/drain';
export const SYNCAGENT_FINALIZER = 'syncagent.kcp.io/cleanup';
export const WORKSPACE_ANNOTATION = 'kcp.io/cluster';
export const DEFAULTS_CONFIG_MAP = 'kascade-defaults';

export const finalizerOf = (agent: string): string => `cleanup.kascade.dev/${agent}`;

/**
 * A terminating source accepts no new finalizer. This annotation on it says that api-syncagent's finalizer now
 * belongs to the agent.
 */
export const inheritanceKeyOf = (agent: string): string => `inherited.kascade.dev/${agent}`;
