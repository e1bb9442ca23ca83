import { sameJson } from '@kascade/api';
import { isFields, type Metadata } from '@kascade/kube';
import type { Clock } from './clock.ts';
import {
  DATABASE_VERSIONS,
  DATABASES_CRD,
  isContainer,
  isTerminating,
  type Kind,
  type Stored,
  types,
} from './kinds.ts';

/** How long the namespace controller and the garbage collector take over each kind. */
const CONTROLLER_MS = 30;

export interface Change {
  before: Stored | undefined;
  after: Stored | undefined;
}

/** As in RFC 7386. A field that is undefined is not sent. */
export function merged<Value>(value: Value, patch: unknown): Value {
  if (!isFields(patch)) return patch as Value;
  const result: Record<string, unknown> = isFields(value) ? { ...value } : {};
  for (const [key, child] of Object.entries(patch)) {
    if (child === null) delete result[key];
    else if (child !== undefined) result[key] = merged(result[key], child);
  }
  return result as Value;
}

/** What one API server holds, with its finalizers, its namespace controller and its garbage collector. */
export class Cluster {
  readonly listeners = new Set<(change: Change) => void>();
  databaseVersions: readonly string[] = DATABASE_VERSIONS;
  readonly #objects = new Map<string, Stored>();

  constructor(
    private readonly clock: Clock,
    private readonly nextRevision: () => string,
  ) {}

  /** The versions in which a kind is served. */
  versionsOf(kind: Kind): readonly string[] {
    if (kind !== 'Database') return [types[kind].apiVersion];
    return this.get('CustomResourceDefinition', '', DATABASES_CRD) ? this.databaseVersions : [];
  }

  get(kind: Kind, namespace: string | undefined, name: string): Stored | undefined {
    return this.#objects.get(`${kind}/${namespace ?? ''}/${name}`);
  }

  /** What has the kind and name of an object, which may be of the other cluster. */
  at({ kind, metadata }: Stored): Stored | undefined {
    return this.get(kind, metadata.namespace, metadata.name);
  }

  all(kind?: Kind): Stored[] {
    const all = [...this.#objects.values()];
    return kind ? all.filter((it) => it.kind === kind) : all;
  }

  /** What a Namespace or a CRD holds. */
  contentsOf(container: Stored): Stored[] {
    if (!isContainer(container)) return [];
    return container.kind === 'Namespace'
      ? this.all().filter(({ metadata }) => metadata.namespace === container.metadata.name)
      : this.all('Database');
  }

  dependentsOf({ metadata: { uid } }: Stored): Stored[] {
    return this.all().filter(({ metadata }) => metadata.ownerReferences?.some((owner) => owner.uid === uid));
  }

  /** Its Namespace and its CRD, each undefined if it is missing. */
  containersOf({ kind, metadata: { namespace } }: Pick<Stored, 'kind'> & { metadata: Partial<Metadata> }) {
    return [
      ...(namespace ? [this.get('Namespace', '', namespace)] : []),
      ...(kind === 'Database' ? [this.get('CustomResourceDefinition', '', DATABASES_CRD)] : []),
    ];
  }

  /** Undefined if its name is taken, or a container is missing or terminating. */
  create(kind: Kind, metadata: Partial<Metadata> & { name: string }, body: object = {}): Stored | undefined {
    const isOpen = this.containersOf({ kind, metadata }).every((it) => it && !isTerminating(it));
    if (!isOpen || this.get(kind, metadata.namespace, metadata.name)) return undefined;
    const born = { uid: `uid-${this.nextRevision()}`, creationTimestamp: new Date(this.clock.now).toISOString() };
    const object = { ...body, apiVersion: types[kind].apiVersion, kind, metadata: { ...metadata, ...born } };
    return this.#store(merged({} as Stored, object));
  }

  patch(object: Stored, patch: object): Stored {
    return this.replace(merged(object, patch));
  }

  replace(object: Stored): Stored {
    const before = this.at(object);
    if (before && sameJson(before, object)) return before;
    const stored = this.#store(object);
    this.#finish(stored);
    return stored;
  }

  /** Returns the object if it is still there, terminating. */
  delete(object: Stored, { orphan = false } = {}): Stored | undefined {
    if (isTerminating(object)) return object;
    if (orphan) for (const dependent of this.dependentsOf(object)) this.#disown(dependent, object);
    if (!object.metadata.finalizers?.length && !isContainer(object)) return void this.#remove(object);

    const terminating = this.#store(
      merged(object, { metadata: { deletionTimestamp: new Date(this.clock.now).toISOString() } }),
    );
    for (const [index, kind] of (['Secret', 'ConfigMap', 'Database'] as const).entries()) {
      if (isContainer(object)) this.clock.after((index + 1) * CONTROLLER_MS, () => this.#empty(terminating, kind));
    }
    return terminating;
  }

  #empty(container: Stored, kind: Kind): void {
    if (this.at(container)?.metadata.uid !== container.metadata.uid) return;
    for (const content of this.contentsOf(container)) if (content.kind === kind) this.delete(content);
    this.#finish(this.at(container));
  }

  #store(object: Stored): Stored {
    const before = this.at(object);
    const after = { ...object, metadata: { ...object.metadata, resourceVersion: this.nextRevision() } };
    this.#objects.set(`${object.kind}/${object.metadata.namespace ?? ''}/${object.metadata.name}`, after);
    for (const listener of this.listeners) listener({ before, after });
    return after;
  }

  #finish(object: Stored | undefined): void {
    const isFree = object && isTerminating(object) && !object.metadata.finalizers?.length;
    if (isFree && this.contentsOf(object).length === 0) this.#remove(object);
  }

  #remove(object: Stored): void {
    this.#objects.delete(`${object.kind}/${object.metadata.namespace ?? ''}/${object.metadata.name}`);
    this.nextRevision();
    for (const listener of this.listeners) listener({ before: object, after: undefined });
    for (const container of this.containersOf(object)) this.#finish(container);
    if (this.dependentsOf(object).length > 0) this.clock.after(CONTROLLER_MS, () => this.#collectAfter(object));
  }

  #collectAfter(owner: Stored): void {
    for (const dependent of this.dependentsOf(owner)) this.delete(dependent);
  }

  #disown(dependent: Stored, owner: Stored): void {
    const ownerReferences = dependent.metadata.ownerReferences?.filter(({ uid }) => uid !== owner.metadata.uid);
    this.patch(dependent, { metadata: { ownerReferences } });
  }
}
