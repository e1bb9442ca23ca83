import { formatPlace, type KindRef } from '@kascade/api';
import { type Client, type KubeObject, mirror, named, type ResourceType } from '@kascade/kube';
import type { KindPlan } from '../catalog.ts';
import type { Inventory } from '../inventory.ts';
import { type Sink, serviceSink, sourceSink } from '../sink.ts';
import { Sieve } from '../working-set/sieve.ts';
import { loadMisses } from './load.ts';
import { listedAs, reflectKind } from './served-version.ts';
import { definitionOf } from './sides.ts';

export interface Reflection {
  inventory: Inventory;
  plan: KindPlan;
  client: Client;
  signal: AbortSignal;
  onTrouble(problem: string): void;
}

interface Watched {
  side: 'source' | 'service cluster';
  kind: KindRef;
  onList?(type: ResourceType): void;
}

const unreadable = ({ kind }: KindRef, { metadata: { namespace = '', name } }: KubeObject, error: Error) =>
  `${kind} ${formatPlace({ namespace, name })} cannot be read, and is passed over: ${error.message}`;

/** Tells of each trouble of a watch once, until it has listed again. */
function troubleLog({ onTrouble }: Reflection, side: string) {
  let last: string | undefined;
  return (problem: string | undefined): boolean => {
    const isNew = problem !== last;
    if (problem && isNew) onTrouble(`${side}: ${problem}`);
    last = problem;
    return isNew;
  };
}

/** Tells the inventory whether a kind's CRD on the source is being deleted. */
function reflectDefinition({ inventory, plan, client, signal, onTrouble }: Reflection, type: ResourceType): void {
  const definition = definitionOf(type);
  if (!definition) return;
  const { apiVersion, kind, name } = definition;
  const options = { client, collection: { apiVersion, kind }, fieldSelector: named(name), metadataOnly: true, signal };
  void mirror({ ...options, onTrouble: (error) => onTrouble(error.message) }, ([crd]) =>
    inventory.setKindTerminating(plan.kind, crd?.metadata.deletionTimestamp !== undefined),
  );
}

async function reflectInto<Item>(sink: Sink<Item>, reflection: Reflection, watched: Watched): Promise<void> {
  const { client, signal } = reflection;
  const { side, kind } = watched;
  const noteTrouble = troubleLog(reflection, side);
  const onUnreadable = (object: KubeObject, error: Error) =>
    reflection.onTrouble(`${side}: ${unreadable(kind, object, error)}`);
  let served = kind;

  sink.setWatch({ state: 'pending' });
  if (sink instanceof Sieve) void loadMisses({ sieve: sink, client, kind: () => served, signal, onUnreadable });
  await reflectKind({
    client,
    collection: kind,
    signal,
    reduce: (object) => sink.reduce(object),
    onUnreadable,
    onList(all, type) {
      served = { apiVersion: type.apiVersion, kind: type.kind };
      noteTrouble(undefined);
      sink.setWatch(listedAs(kind, type), all);
      watched.onList?.(type);
    },
    onPut: (item) => sink.put(item),
    onRemove: (object) => sink.remove(object),
    onMissing() {
      if (noteTrouble(`${kind.kind} is not served`)) sink.setWatch({ state: 'missing' }, []);
    },
    onTrouble({ message: problem }) {
      if (noteTrouble(problem)) sink.setWatch({ state: 'failed', problem });
    },
  });
}

/** Keeps a kind's sources from one endpoint up to date. They stay when the signal aborts, until a list replaces them. */
export function reflectSources(reflection: Reflection, endpoint: string): Promise<void> {
  const { inventory, plan, signal } = reflection;
  // Behind a kcp endpoint there are no CRDs.
  let needsDefinition = !endpoint;
  const onList = (type: ResourceType) => {
    if (needsDefinition) reflectDefinition(reflection, type);
    needsDefinition = false;
  };
  const watched = { side: 'source', kind: plan.kind, onList } as const;
  const sink = sourceSink(inventory, plan, endpoint);
  const sieve = inventory.workingSet?.sieveSources(plan, endpoint, sink, signal);
  return sieve ? reflectInto(sieve, reflection, watched) : reflectInto(sink, reflection, watched);
}

/** Keeps a kind's view of the service cluster up to date. `own` is the kind that its copies have there. */
export function reflectServiceObjects(reflection: Reflection, own: KindRef): Promise<void> {
  const { inventory, plan, signal } = reflection;
  const watched = { side: 'service cluster', kind: own } as const;
  const sink = serviceSink(inventory, plan, own);
  const sieve = inventory.workingSet?.sieveServiceObjects(plan, own, sink, signal);
  return sieve ? reflectInto(sieve, reflection, watched) : reflectInto(sink, reflection, watched);
}
