import { setMaxListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { copySetKind, objectKey, SET_FINALIZER, WORKSPACE_ANNOTATION } from '@kascade/api';
import { Catalog } from '../src/catalog.ts';
import { Inventory } from '../src/inventory.ts';
import { serviceSink, sourceSink } from '../src/sink.ts';
import { loadMisses } from '../src/track/load.ts';

export const identity = { agent: 'east', agentNamespace: 'kascade-system' };
export const databaseKind = { apiVersion: 'example.com/v1', kind: 'Database' };
export const secretKind = { apiVersion: 'v1', kind: 'Secret' };
export const planKind = { apiVersion: 'example.com/v1', kind: 'Plan' };
export const namespaceKind = { apiVersion: 'v1', kind: 'Namespace' };
const ENDPOINT = 'https://shard';

const workspaceOf = ({ metadata }) => metadata.annotations?.[WORKSPACE_ANNOTATION] ?? '';

/** Both sides' objects, and the replicas that watch them. */
export class Servers {
  objects = { source: new Map(), service: new Map() };
  replicas = [];
  /** Every list that a replica made to load what it missed. */
  reads = [];
  /** May throw, or hold an answer back. */
  beforeAnswer = async (_read) => {};

  constructor(readonly workspaces?: string[]) {}

  list = (side, kind) => [...this.objects[side].values()].filter((it) => it.kind === kind);

  write(side, object, gone = false) {
    const key = [object.kind, workspaceOf(object), object.metadata.namespace, object.metadata.name].join('/');
    if (gone && !this.objects[side].delete(key)) return;
    if (!gone) this.objects[side].set(key, object);
    for (const { sinks } of this.replicas) {
      const sink = sinks.get(`${side} ${object.kind}`);
      if (gone) sink?.remove(object);
      else sink?.put(sink.reduce(object));
    }
  }

  client(side, url = '*') {
    const listPages = async ({ kind, namespace }, { fieldSelector }, onPage) => {
      const read = { side, kind, workspace: url === '*' ? undefined : url, namespace: namespace || undefined };
      const name = fieldSelector?.split('=')[1];
      const items = this.list(side, kind).filter(
        (it) =>
          workspaceOf(it) === (read.workspace ?? workspaceOf(it)) &&
          it.metadata.namespace === (read.namespace ?? it.metadata.namespace) &&
          it.metadata.name === (name ?? it.metadata.name),
      );
      this.reads.push({ ...read, name });
      await this.beforeAnswer({ ...read, name });
      onPage(items);
    };
    return { url, at: (other) => this.client(side, other), with: () => ({ listPages }) };
  }
}

/** An inventory that follows the servers. Like a watcher, it looks only at the objects that are announced. */
export class Replica {
  inventory: Inventory;
  sinks = new Map();
  /** By key: the last view of each object that was complete. */
  views = new Map();
  #changed = new Map();
  #watches = new AbortController();
  #plans = '';

  constructor(
    readonly servers: Servers,
    shards?: Iterable<number>,
  ) {
    const { workspaces } = servers;
    this.inventory = new Inventory(identity, { onKcp: Boolean(workspaces), partial: Boolean(shards), now: () => 0 });
    this.inventory.onChange = (object) => this.#changed.set(objectKey(object), object);
    this.inventory.workingSet?.assign(new Set(shards));
    const binding = { endpoint: ENDPOINT, whole: ['objects.', 'objects.example.com'], partial: [], exported: [] };
    const bound = workspaces?.map((workspace) => [workspace, { ...binding, workspace, path: `root:${workspace}` }]);
    this.inventory.putWorkspaces(ENDPOINT, new Map(bound));
    this.inventory.setWorkspaceListing(true, new Set());
    servers.replicas.push(this);
  }

  async configure(spec) {
    const set = { ...copySetKind, metadata: { name: 'set', finalizers: [SET_FINALIZER] }, spec };
    const catalog = await Catalog.compile(identity, [set], undefined);
    this.inventory.configure(catalog);
    const plans = JSON.stringify([...catalog.plans()]);
    if (plans === this.#plans) return;
    this.#plans = plans;
    this.stop();
    for (const plan of catalog.plans().values()) this.#watch(plan);
    for (const key of this.sinks.keys()) this.relist(key);
  }

  relist(key: string) {
    const [side, kind] = key.split(' ');
    const sink = this.sinks.get(key);
    const listed = { state: 'listed', plural: 'objects', namespaced: !['Plan', 'Namespace'].includes(kind) };
    const all = this.servers.list(side, kind).map((object) => sink.reduce(object));
    sink.setWatch(listed, all);
  }

  look() {
    const batch = [...this.#changed];
    this.#changed.clear();
    for (const [key, object] of batch)
      this.views.set(key, this.inventory.complete(object) ? this.inventory.snapshot.view(object) : undefined);
  }

  /** Lets the loads end that the servers answer at once. */
  async settle() {
    for (let turn = 0; turn < 12; turn++) {
      this.look();
      await setImmediate();
    }
  }

  held = (kind) => this.inventory.snapshot.seen(kind).map(({ object }) => `${object.namespace}/${object.name}`);

  stop() {
    this.#watches.abort();
    this.#watches = new AbortController();
    this.sinks.clear();
  }

  #watch(plan) {
    const { inventory, servers } = this;
    const { workingSet } = inventory;
    const { signal } = this.#watches;
    setMaxListeners(0, signal);
    const endpoint = servers.workspaces ? ENDPOINT : '';
    const [source, service] = [sourceSink(inventory, plan, endpoint), serviceSink(inventory, plan, plan.kind)];
    const sinks = {
      source: workingSet?.sieveSources(plan, endpoint, source, signal) ?? source,
      service: workingSet?.sieveServiceObjects(plan, plan.kind, service, signal) ?? service,
    };
    for (const [side, sink] of Object.entries(sinks)) {
      this.sinks.set(`${side} ${plan.kind.kind}`, sink);
      sink.setWatch({ state: 'pending' });
      const loading = { client: servers.client(side), kind: () => plan.kind, signal };
      if (workingSet) void loadMisses({ ...loading, sieve: sink });
    }
  }
}
