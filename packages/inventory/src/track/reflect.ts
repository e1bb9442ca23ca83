import { formatPlace, type KindRef, WORKSPACE_ANNOTATION } from '@kascade/api';
import { type Client, type KubeObject, mirror, named, type ResourceType } from '@kascade/kube';
import type { KindPlan } from '../catalog.ts';
import type { Inventory, ListedSource } from '../inventory.ts';
import { describeServiceObject, type ServiceObject } from '../objects/describe-copy.ts';
import { describeSource } from '../objects/describe-source.ts';
import { keepWhole } from '../objects/whole.ts';
import { sameKind, type WatchState } from '../store/state.ts';
import { listedAs, reflectKind } from './served-version.ts';
import { definitionOf } from './sides.ts';

export interface Reflection {
  inventory: Inventory;
  plan: KindPlan;
  client: Client;
  signal: AbortSignal;
  onTrouble(problem: string): void;
}

const passedOver = ({ kind }: KindPlan, { metadata: { namespace = '', name } }: KubeObject, error: Error) =>
  `${kind.kind} ${formatPlace({ namespace, name })} cannot be read, and is passed over: ${error.message}`;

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

export function listedSource(agent: string, plan: KindPlan, endpoint: string, object: KubeObject): ListedSource {
  const { name, namespace = '', annotations } = object.metadata;
  // Outside kcp this annotation is only something that a tenant wrote.
  const workspace = (endpoint && annotations?.[WORKSPACE_ANNOTATION]) || '';
  const source = describeSource(agent, plan.kind, object, plan.sourcePaths);
  if (plan.keepsWhole) keepWhole(source, object);
  return { name: { workspace, namespace, name }, source };
}

export function listedServiceObject(agent: string, plan: KindPlan, object: KubeObject, own = plan.kind): ServiceObject {
  const { kind, copyPaths: paths, returnable, keepsWhole } = plan;
  const as = sameKind(own, kind) ? undefined : own;
  const described = describeServiceObject(agent, kind, object, { as, paths, returnable });
  const isRead = described.copy || described.original || described.occupant.link?.legacy;
  if (keepsWhole && isRead) keepWhole(described.copy ?? described.occupant, object);
  return described;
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

/** Keeps a kind's sources from one endpoint up to date. They stay when the signal aborts, until a list replaces them. */
export async function reflectSources(reflection: Reflection, endpoint: string): Promise<void> {
  const { inventory, plan, client, signal } = reflection;
  const { kind } = plan;
  const noteTrouble = troubleLog(reflection, 'source');
  // Behind a kcp endpoint there are no CRDs.
  let needsDefinition = !endpoint;

  inventory.setSourceWatch(kind, endpoint, { state: 'pending' });
  await reflectKind({
    client,
    collection: kind,
    signal,
    reduce: (object) => listedSource(inventory.snapshot.identity.agent, plan, endpoint, object),
    onUnreadable: (object, error) => reflection.onTrouble(`source: ${passedOver(plan, object, error)}`),
    onList(all, type) {
      noteTrouble(undefined);
      inventory.setSourceWatch(kind, endpoint, listedAs(kind, type), all);
      if (needsDefinition) reflectDefinition(reflection, type);
      needsDefinition = false;
    },
    onPut: ({ name, source }) => inventory.putSource(kind, endpoint, name, source),
    onRemove: ({ name }) => inventory.putSource(kind, endpoint, name, undefined),
    onMissing() {
      if (noteTrouble(`${kind.kind} is not served`)) inventory.setSourceWatch(kind, endpoint, { state: 'missing' }, []);
    },
    onTrouble({ message: problem }) {
      if (noteTrouble(problem)) inventory.setSourceWatch(kind, endpoint, { state: 'failed', problem });
    },
  });
}

/** Keeps a kind's view of the service cluster up to date: copies, and whatever else could be in their way. */
export async function reflectServiceObjects(reflection: Reflection, own: KindRef): Promise<void> {
  const { inventory, plan, client, signal } = reflection;
  const { kind } = plan;
  const noteTrouble = troubleLog(reflection, 'service cluster');

  const setWatch = (watch: WatchState, all?: ServiceObject[]) => inventory.setServiceWatch(kind, watch, all, own);

  setWatch({ state: 'pending' });
  await reflectKind({
    client,
    collection: own,
    signal,
    reduce: (object) => listedServiceObject(inventory.snapshot.identity.agent, plan, object, own),
    onUnreadable: (object, error) => reflection.onTrouble(`service cluster: ${passedOver(plan, object, error)}`),
    onList(all, type) {
      noteTrouble(undefined);
      setWatch(listedAs(own, type), all);
    },
    onPut: (object) => inventory.putServiceObject(kind, object),
    onRemove: (object) => inventory.removeServiceObject(kind, object),
    onMissing() {
      if (noteTrouble(`${own.kind} is not served`)) setWatch({ state: 'missing' }, []);
    },
    onTrouble({ message: problem }) {
      if (noteTrouble(problem)) setWatch({ state: 'failed', problem });
    },
  });
}
