import { digest, type Edge, type Facts, kindKey, linkKeys, type Place, type Relation } from '@kascade/api';
import { isMappedRelation } from '@kascade/api/mapping';
import {
  type Catalog,
  keepWhole,
  linkEntries,
  possiblePrimaryKinds,
  readNamespace,
  type SetEntry,
  type Snapshot,
} from '@kascade/inventory';
import { hasCode } from '@kascade/kube';
import { decide, edgesOf, isOrdered, namespaceKind } from '@kascade/rules';
import { type Execution, required, StepError } from '../execution.ts';
import { isNamespaceTerminating } from './namespace-deletion.ts';

/** How old the watcher's evidence may be, where the executor has no right to gather its own. */
const MAX_EVIDENCE_MS = 2000;

/** The entries of `related` that may refer to an object. */
const relationsTo = ({ sets }: Catalog, { object }: Facts): Relation[] =>
  sets
    .flatMap(({ spec }) => spec.resources.flatMap(({ related = [] }) => related))
    .filter((it) => it.origin === 'source' && kindKey(it) === kindKey(object));

/**
 * Where to look for an object's primaries. Under a mapping their copies may be anywhere, so those are found by their
 * link; and with `namespace` in an entry, their sources may be in any namespace too.
 */
function reachOf(catalog: Catalog, facts: Facts, place: Place) {
  const { object } = facts;
  const relations = relationsTo(catalog, facts);
  if (!relations.some(isMappedRelation)) return { source: object.namespace, service: { namespace: place.namespace } };
  const source = relations.some(({ namespace }) => namespace) ? undefined : object.namespace || undefined;
  const { labels } = linkEntries('', { ...object, namespace: source ?? '' }, place);
  const linked = Object.fromEntries(
    [linkKeys.workspaceLabel, linkKeys.namespaceHashLabel].map((key) => [key, labels[key]]),
  );
  return { source, service: { linked }, scopes: [kindKey(object)] };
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
function readNeighbours({ facts, shared, source, service, verified }: Execution, set: SetEntry, kinds: string[]) {
  const { catalog } = required(verified, 'configuration');
  const { workspace } = facts.object;
  const reach = reachOf(catalog, facts, required(facts.copy, 'copy').place);
  const onKcp = workspace !== '';
  const isReachable = !onKcp || (facts.endpoint !== undefined && !facts.hidden);
  const key = digest([workspace, reach, isReachable, kinds, catalog.sets.map(({ hash }) => hash)]);
  return shared.readSnapshot(key, () =>
    readNamespace({
      identity: set.configuration,
      catalog,
      kinds,
      scopes: reach.scopes?.filter((kind) => !kinds.includes(kind)),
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

async function freshEdges(execution: Execution, set: SetEntry, kinds: string[]): Promise<Edge[]> {
  const { facts } = execution;
  const [listed, allGo] = await Promise.all([readNeighbours(execution, set, kinds), goesWithNamespace(execution, set)]);
  const snapshot = allGo ? withAllDeleted(listed, facts) : listed;
  const own = (isOrdered(set.configuration) && snapshot.view(facts.object)?.facts) || {};
  // A rewrite reads the object itself.
  const source = facts.source && { ...facts.source };
  if (source && execution.verified?.source) keepWhole(source, execution.verified.source);
  return [
    ...snapshot.usersOf({ ...facts, source }),
    ...edgesOf(own, 'needed-by'),
    ...(allGo ? edgesOf(own, 'behind') : []),
  ];
}

/**
 * Guarantee 3. A copy that others may need goes only on fresh evidence: they are listed anew on both sides, and policy is
 * asked again with those edges.
 */
export async function assertStillUnneeded(execution: Execution): Promise<void> {
  const { facts, decision } = execution;
  const set = execution.verified?.set;
  const kinds = set ? neighbourKinds(execution, set) : [];
  if (!set || kinds.length === 0) return;

  const now = facts.now ?? decision.observation.at;
  const fresh = await freshEdges(execution, set, kinds).catch((error) => {
    if (!hasCode(error, 403)) throw error;
    if (Date.now() - Date.parse(now) > MAX_EVIDENCE_MS) throw new StepError('EvidenceOld');
    return [];
  });
  if (fresh.length === 0) return;
  const edges = [...(facts.edges?.filter(({ type }) => type !== 'used-by' && type !== 'needed-by') ?? []), ...fresh];
  const { step } = decide({ ...facts, now, edges }, set.configuration);
  if (step.action !== 'delete') throw new StepError('StillUsed', { reason: step.reason });
}
