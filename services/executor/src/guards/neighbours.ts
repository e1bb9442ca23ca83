import { digest, type Facts, kindKey, linkKeys, type ObjectRef, type Place, type Relation } from '@kascade/api';
import { isMappedRelation } from '@kascade/api/mapping';
import {
  type Catalog,
  keepWhole,
  linkEntries,
  type NamespaceRead,
  possiblePrimaryKinds,
  readNamespace,
  type SetEntry,
  type Snapshot,
} from '@kascade/inventory';
import { hasCode } from '@kascade/kube';
import { decide, edgesOf, isAskedForAnew, isOrdered, namespaceKind, relatedKindOf } from '@kascade/rules';
import { type Execution, required, StepError } from '../execution.ts';
import { isNamespaceTerminating } from './namespace-deletion.ts';

/** How old the watcher's evidence may be, where the executor has no right to gather its own. */
const MAX_EVIDENCE_MS = 2000;

/** The entries of `related` that may refer to an object. */
const relationsTo = ({ sets }: Catalog, { object }: Facts, origin: Relation['origin'] = 'source'): Relation[] =>
  sets
    .flatMap(({ spec }) => spec.resources.flatMap(({ related = [] }) => related))
    .filter((it) => it.origin === origin && relatedKindOf(it) === kindKey(object));

type Reach = Pick<NamespaceRead, 'scopes' | 'withAsks'> & {
  source: string | undefined;
  service: Omit<NamespaceRead['service'], 'client'>;
};

/** The labels of every copy whose source is in that namespace of an object's workspace. */
function linkedTo(object: ObjectRef, namespace: string | undefined) {
  const { labels } = linkEntries('', { ...object, namespace: namespace ?? '' }, object);
  return Object.fromEntries([linkKeys.workspaceLabel, linkKeys.namespaceHashLabel].map((key) => [key, labels[key]]));
}

/**
 * Where to look for an object's primaries. Under a mapping their copies may be anywhere, so those are found by their
 * link; and with `namespace` in an entry, their sources may be in any namespace too.
 */
function reachOf(catalog: Catalog, facts: Facts, place: Place): Reach {
  const { object } = facts;
  const relations = relationsTo(catalog, facts);
  if (!relations.some(isMappedRelation)) return { source: object.namespace, service: { namespace: place.namespace } };
  const source = relations.some(({ namespace }) => namespace) ? undefined : object.namespace || undefined;
  return { source, service: { linked: linkedTo(object, source) }, scopes: [kindKey(object)] };
}

/** By key: the kinds that may have an object which needs this copy. */
function neighbourKinds({ facts, verified }: Execution, set: SetEntry): string[] {
  const { catalog } = required(verified, 'configuration');
  const primaries = possiblePrimaryKinds(catalog, facts);
  // A ring of primaries can pass through any kind.
  if (primaries.length > 0 && facts.copy?.marks.uses) return [...catalog.plans().keys()];
  const selectsNamespaces = relationsTo(catalog, facts).some(({ namespace }) => namespace?.selector);
  if (selectsNamespaces) primaries.push(namespaceKind.kind);
  return [...new Set([...primaries, ...(isOrdered(set.configuration) ? set.kinds.keys() : [])])];
}

/** Deletions in one namespace share their lists. */
function readNeighbours(execution: Execution, set: SetEntry, kinds: string[], reach: Reach) {
  const { facts, shared, source, service, verified } = execution;
  const { catalog } = required(verified, 'configuration');
  const { workspace } = facts.object;
  const onKcp = workspace !== '';
  const isReachable = !onKcp || (facts.endpoint !== undefined && !facts.hidden);
  const key = digest([workspace, reach, isReachable, kinds, catalog.sets.map(({ hash }) => hash)]);
  return shared.readSnapshot(key, () =>
    readNamespace({
      identity: set.configuration,
      catalog,
      kinds,
      scopes: reach.scopes?.filter((kind) => !kinds.includes(kind)),
      withAsks: reach.withAsks,
      onKcp,
      source: { client: isReachable ? source : undefined, endpoint: facts.endpoint ?? '', namespace: reach.source },
      service: { client: service, ...reach.service },
    }),
  );
}

/** A namespace's objects get their deletionTimestamp kind by kind, and its Pods must be gone before the others do. */
async function goesWithNamespace(execution: Execution, set: SetEntry): Promise<boolean> {
  const { source, object } = execution.facts;
  if (!isOrdered(set.configuration) || !source?.deletedAt || kindKey(object) === 'Pod') return false;
  return isNamespaceTerminating(execution);
}

function withAllDeleted(snapshot: Snapshot, { object: { namespace }, now }: Facts): Snapshot {
  const inside = snapshot
    .kinds()
    .flatMap(({ kind }) => snapshot.seen(kind).filter((it) => it.object.namespace === namespace));
  return snapshot.suppose(
    inside.flatMap(({ object, source }) =>
      source ? { object, source: { ...source, deletedAt: source.deletedAt ?? now } } : [],
    ),
  );
}

type Evidence = Pick<Facts, 'edges' | 'gaps'>;

const observedAt = ({ facts, decision }: Execution): string => facts.now ?? decision.observation.at;

/** Where the executor may not list, the watcher's evidence has to do. */
function orRecent(execution: Execution, fresh: Promise<Evidence>): Promise<Evidence> {
  return fresh.catch((error) => {
    if (!hasCode(error, 403)) throw error;
    if (Date.now() - Date.parse(observedAt(execution)) > MAX_EVIDENCE_MS) throw new StepError('EvidenceOld');
    return {};
  });
}

async function freshEvidence(execution: Execution, set: SetEntry, kinds: string[]): Promise<Evidence> {
  const { facts, verified } = execution;
  const reach = reachOf(required(verified, 'configuration').catalog, facts, required(facts.copy, 'copy').place);
  const [listed, allGo] = await Promise.all([
    readNeighbours(execution, set, kinds, reach),
    goesWithNamespace(execution, set),
  ]);
  const snapshot = allGo ? withAllDeleted(listed, facts) : listed;
  const own = (isOrdered(set.configuration) && snapshot.view(facts.object)?.facts) || {};
  // A rewrite reads the object itself.
  const source = facts.source && { ...facts.source };
  if (source && execution.verified?.source) keepWhole(source, execution.verified.source);
  const edges = [
    ...snapshot.usersOf({ ...facts, source }),
    ...edgesOf(own, 'needed-by'),
    ...(allGo ? edgesOf(own, 'behind') : []),
  ];
  return { edges, gaps: snapshot.unseenUsersOf(facts) };
}

/**
 * Guarantee 3. A copy that others may need goes only on fresh evidence: they are listed anew on both sides, and policy is
 * asked again with those edges, and with the kinds that could not be seen.
 */
export async function assertStillUnneeded(execution: Execution): Promise<void> {
  const { facts } = execution;
  const set = execution.verified?.set;
  const kinds = set ? neighbourKinds(execution, set) : [];
  if (!set || kinds.length === 0) return;

  const { edges: fresh = [], gaps: unseen = [] } = await orRecent(execution, freshEvidence(execution, set, kinds));
  if (fresh.length === 0 && unseen.length === 0) return;
  const gaps = [...(facts.gaps ?? []), ...unseen];
  const edges = [...(facts.edges?.filter(({ type }) => type !== 'used-by' && type !== 'needed-by') ?? []), ...fresh];
  const { step } = decide({ ...facts, now: observedAt(execution), edges, gaps }, set.configuration);
  if (step.action !== 'delete') throw new StepError('StillUsed', { reason: step.reason });
}

/** The same for an object that was sent back. Its primaries are looked for beside the one that it was sent for. */
export async function assertStillUnasked(execution: Execution): Promise<void> {
  const { facts } = execution;
  const { catalog, set } = required(execution.verified, 'configuration');
  const kinds = possiblePrimaryKinds(catalog, facts);
  if (!set || kinds.length === 0) return;

  const source = (edgesOf(facts, 'sent-for')[0] ?? facts).object.namespace || undefined;
  const scopes = relationsTo(catalog, facts, 'service').some(isMappedRelation) ? [kindKey(facts.object)] : undefined;
  const reach = { source, service: { linked: linkedTo(facts.object, source) }, scopes, withAsks: true };
  const askers = readNeighbours(execution, set, kinds, reach).then((listed) => ({ edges: listed.askersOf(facts) }));
  if (isAskedForAnew(facts, await orRecent(execution, askers)))
    throw new StepError('StillUsed', { reason: 'a primary asks for it again' });
}
