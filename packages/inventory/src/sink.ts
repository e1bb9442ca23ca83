import { type KindRef, type Place, WORKSPACE_ANNOTATION } from '@kascade/api';
import type { KubeObject } from '@kascade/kube';
import type { KindPlan } from './catalog.ts';
import type { Inventory, ListedSource } from './inventory.ts';
import { describeServiceObject, type ServiceObject, type SourceName } from './objects/describe-copy.ts';
import { describeSource } from './objects/describe-source.ts';
import { keepWhole } from './objects/whole.ts';
import { sameKind, unlessSame, type WatchState } from './store/state.ts';

/** Takes what one list-and-watch shows into an inventory. */
export interface Sink<Item> {
  /** What to keep of an object. */
  reduce(object: KubeObject): Item;
  /** With `all`, these replace all that the watch showed before. */
  setWatch(watch: WatchState, all?: Item[]): void;
  put(item: Item): void;
  remove(object: KubeObject): void;
}

/** `endpoint` is '' outside kcp. There the annotation is only something that a tenant wrote. */
export function nameAt(endpoint: string, { metadata }: KubeObject): SourceName {
  const workspace = (endpoint && metadata.annotations?.[WORKSPACE_ANNOTATION]) || '';
  return { workspace, namespace: metadata.namespace ?? '', name: metadata.name };
}

/** Where an object of the kind `own` is, for the sources of `kind`. */
export const placeIn = (kind: KindRef, own: KindRef, { namespace, name }: Omit<Place, 'as'>): Place =>
  sameKind(own, kind) ? { namespace, name } : { namespace, name, as: own };

/** For a kind's sources from one endpoint. */
export function sourceSink(inventory: Inventory, plan: KindPlan, endpoint: string): Sink<ListedSource> {
  const { kind, sourcePaths, keepsWhole } = plan;
  return {
    reduce(object) {
      const source = describeSource(inventory.snapshot.identity.agent, kind, object, sourcePaths);
      if (keepsWhole) keepWhole(source, object);
      return { name: nameAt(endpoint, object), source };
    },
    setWatch: (watch, all) => inventory.setSourceWatch(kind, endpoint, watch, all),
    put: ({ name, source }) => inventory.putSource(kind, endpoint, name, source),
    remove: (object) => inventory.putSource(kind, endpoint, nameAt(endpoint, object), undefined),
  };
}

/** For the service cluster's objects of the kind `own`: a kind's copies, and whatever else could be in their way. */
export function serviceSink(inventory: Inventory, plan: KindPlan, own: KindRef): Sink<ServiceObject> {
  const { kind, copyPaths: paths, returnable, keepsWhole } = plan;
  const options = { as: unlessSame(own, kind), paths, returnable };
  return {
    reduce(object) {
      const described = describeServiceObject(inventory.snapshot.identity.agent, kind, object, options);
      const isRead = described.copy || described.original || described.occupant.link?.legacy;
      if (keepsWhole && isRead) keepWhole(described.copy ?? described.occupant, object);
      return described;
    },
    setWatch: (watch, all) => inventory.setServiceWatch(kind, watch, all, own),
    put: (object) => inventory.putServiceObject(kind, object),
    remove: (object) => inventory.removeServiceObject(kind, placeIn(kind, own, nameAt('', object))),
  };
}
