export { isMadeByCluster } from './belonging.ts';
export { Budgets, decideAndSpend, isExhaustedFor, parseSpent, Spending, tenantOf } from './budget.ts';
export { edgesOf, type Subject } from './case.ts';
export { contentStateOf, isOutdated, isWrittenFrom } from './content-state.ts';
export { decide } from './decide.ts';
export { isDrained } from './drain.ts';
export { fateOf } from './fate.ts';
export { scheduleOf } from './grace/scheduled.ts';
export { countsAsAnswer, readsStatus } from './graph/answers.ts';
export { DEFINITION, goesTogether, isContainer, NAMESPACE } from './graph/containers.ts';
export { lifeCycleOf } from './graph/life-cycle.ts';
export { isAskedForAnew } from './graph/offers.ts';
export { owningSet } from './graph/ownership.ts';
export { type Ask, askOf, locatorOf, type References, referencesOf } from './graph/primary.ts';
export { goesFirst } from './graph/release-order.ts';
export { summarise } from './graph/summary.ts';
export { activeUsers, referringSets } from './graph/users.ts';
export { mayReferTo, usesFor, usesOf } from './graph/uses.ts';
export { inheritsFinalizer } from './inheritance.ts';
export { canJudge, labelKeysIn, withinLabelLimit } from './label-limit.ts';
export { namespaceKind, namespaceLabelKeysOf, namespaceLabelsFor, pickLabels } from './namespace-selector.ts';
export { isReservedNamespace, isTenantsPlace, placeOf, sharedOriginOf } from './naming.ts';
export { type Dependency, dependenciesOf, isOrdered, parseDependsOn, shareTenant } from './order/depends-on.ts';
export { type Rank, rankOf } from './order/rank.ts';
export { goesAhead, type Turn, turnOf } from './order/turns.ts';
export { SETTLE_MS } from './order/waits.ts';
export { asksForOrder } from './order/warnings.ts';
export { newPlaceOf } from './placement.ts';
export type { SyncStatus } from './reasons.ts';
export {
  copyKindsInSpec,
  kindsInSpec,
  matchesFacts,
  matchesLabels,
  matchesRule,
  matchesWorkspace,
  matchingResource,
  maySelect,
  namesKind,
  oamLabels,
  policyOf,
  primaryKindsOf,
  relatedKindOf,
  relatesKind,
  resourcesOfKind,
  selectingResource,
  serviceKindOf,
  sourceKindOf,
} from './selection.ts';
export { formatOrigin } from './settings.ts';
export { type Assessment, assess, isOutOfSync } from './sync-status.ts';
export { areStrangers, givesTenantsOwnNamespaces } from './tenancy.ts';
export { configurationWarnings } from './warnings.ts';
