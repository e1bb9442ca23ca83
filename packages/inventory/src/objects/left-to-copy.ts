import { digest, type KindRef, kindKey, markKeys, type Resource } from '@kascade/api';
import type { KubeObject, ManagedFields } from '@kascade/kube';
import { isOwnedByKascade, possiblyAllocatedPaths } from './allocations.ts';
import { authoredContentOf } from './authored.ts';
import { type Content, contentOf } from './content.ts';
import { FieldRecord, rootField } from './field-record.ts';
import { isBoundByController } from './filled-in.ts';
import { ownedPaths } from './ownership.ts';
import { counterpart, isWithin, type Path, pathOf, pointerOf, valueAt } from './paths.ts';
import { askedFor, isControlPlane, isSecondary, isTool, otherWritersOf, writersOf } from './writers.ts';

/** A source, the entry of its set that selects it, and its copy. A related object has no entry. */
export interface Pairing {
  /** The copy's. */
  kind: KindRef;
  /** Default: the copy's. */
  sourceKind?: KindRef;
  resource?: Pick<Resource, 'drift' | 'ignoreDifferences'>;
  source: KubeObject;
  /** What a mapping makes of the source. */
  mapped?: Content;
  copy: KubeObject;
}

/** No value of the source has changed since the copy was written, whoever owns it by now. */
export const isUnchanged = ({ kind, sourceKind = kind, source, copy }: Pairing): boolean =>
  copy.metadata.annotations?.[markKeys.digest] === digest(contentOf(kindKey(sourceKind), source));

/** What a copy is written from: what the author wrote, as any mapping leaves it. */
export const originalOf = ({ kind, source, mapped }: Omit<Pairing, 'copy'>): Content =>
  mapped ?? authoredContentOf(kind, source);

/** The record of what the copy was written from. One that has none is compared whole, by its digest. */
export const recordOf = (pairing: Pairing, authored: unknown): FieldRecord | undefined =>
  FieldRecord.on(pairing.copy) ?? (isUnchanged(pairing) ? FieldRecord.of(authored) : undefined);

function ignoredPaths({ resource, copy }: Pairing): Path[] {
  const { jsonPointers = [], managedFieldsManagers = [] } = resource?.ignoreDifferences ?? {};
  const managers = otherWritersOf(copy).filter(({ manager = '' }) => managedFieldsManagers.includes(manager));
  return [...jsonPointers.map((pointer) => pathOf(pointer, copy)), ...ownedPaths(copy, managers)];
}

/** Fields that one controller has added on both sides. Each cluster's has its own value for them. */
function injectedPaths({ source, copy }: Pairing): Path[] {
  return otherWritersOf(copy).flatMap((entry) => {
    const atSource = writersOf(source).filter(({ manager }) => manager === entry.manager);
    if (atSource.length === 0 || entry.subresource || !isSecondary(source, entry)) return [];
    const injected = new Set(ownedPaths(source, atSource).map(pointerOf));
    return ownedPaths(copy, [entry]).filter((path) => {
      // An edit by hand is drift, even if the source was edited the same way. But scripts inject CAs with kubectl.
      if (isTool(entry) && path.at(-1) !== 'caBundle') return false;
      return injected.has(pointerOf(counterpart(copy, path, source) ?? []));
    });
  });
}

export const REPLICAS: Path = ['spec', 'replicas'];
const hasReplicas = (fieldSet: unknown) => valueAt(fieldSet, ['f:spec', 'f:replicas']) !== undefined;
const isAutoscaler = (entry: ManagedFields) => entry.subresource === 'scale' && !isTool(entry);
/** On a source, any other client of `/scale` may be the author's script. KEDA itself scales to and from zero. */
const isKnownAutoscaler = (entry: ManagedFields) =>
  isAutoscaler(entry) && (isControlPlane(entry) || entry.manager === 'keda');

/** Where a source's number of replicas comes from: a client, the source's own autoscaler, or nobody that can be told. */
export function originOfReplicas(source: KubeObject): 'written' | 'autoscaled' | 'unknown' {
  const owners = writersOf(source).filter((entry) => hasReplicas(askedFor(source, entry)));
  if (owners.length === 0) return 'unknown';
  return owners.every(isKnownAutoscaler) ? 'autoscaled' : 'written';
}

function areReplicasLeft(pairing: Pairing): boolean {
  const { source, mapped, copy } = pairing;
  const value = valueAt(mapped ?? source, REPLICAS);
  const scalers = otherWritersOf(copy).filter(({ fieldsV1 }) => hasReplicas(fieldsV1));
  switch (originOfReplicas(source)) {
    case 'autoscaled':
      return true;
    case 'unknown':
      return scalers.some((entry) => value === 1 || isAutoscaler(entry));
    case 'written': {
      // A new number arrives once, as it would if the author wrote to the copy.
      const field = { path: REPLICAS, route: REPLICAS.map(String), value };
      return scalers.some(isAutoscaler) && recordOf(pairing, source)?.holds(field) === true;
    }
  }
}

/**
 * An address or a port that the copy got in place of the source's. A port can change, so a new one is tried, and an edit
 * of the copy's is drift.
 */
function ownAllocations(pairing: Pairing): Path[] {
  const { source, copy } = pairing;
  const changed = FieldRecord.on(copy)?.changedIn(rootField(originalOf(pairing)));
  const isNew = (path: Path) => !changed || changed.some((it) => isWithin(path, it.path));
  const isEdited = (path: Path) => ownedPaths(copy, otherWritersOf(copy)).some((it) => isWithin(path, it));
  return possiblyAllocatedPaths(source).flatMap((path) => {
    const there = counterpart(source, path, copy);
    if (!there || valueAt(copy, there) === undefined || isOwnedByKascade(copy, there)) return [];
    return path[1] === 'ports' && (isNew(path) || isEdited(there)) ? [] : [there];
  });
}

/** What the service cluster has settled for good. */
function settledPaths(pairing: Pairing): Path[] {
  const { kind, source, copy } = pairing;
  switch (kindKey(kind)) {
    case 'PersistentVolumeClaim':
      return isBoundByController(copy) ? [['spec', 'volumeName']] : [];
    case 'PersistentVolume': {
      const claimOf = (volume: KubeObject) =>
        ['namespace', 'name'].map((key) => valueAt(volume, ['spec', 'claimRef', key])).join('/');
      const isBound = valueAt(copy, ['spec', 'claimRef', 'uid']) !== undefined;
      return isBound && (isBoundByController(source) || claimOf(source) === claimOf(copy))
        ? [['spec', 'claimRef']]
        : [];
    }
    case 'Service':
      return ownAllocations(pairing);
    default:
      return [];
  }
}

/** The fields of a copy that are the service cluster's to keep, whatever the source has there. */
export const pathsLeftToCopy = (pairing: Pairing): Path[] => [
  ...ignoredPaths(pairing),
  ...injectedPaths(pairing),
  ...(areReplicasLeft(pairing) ? [REPLICAS] : []),
  ...settledPaths(pairing),
];
