import { EventEmitter, once } from 'node:events';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { KindRef } from '@kascade/api';
import { type Client, type KubeObject, named, oneWorkspace } from '@kascade/kube';
import { spaceOf } from '../store/state.ts';
import type { Miss, Sieve } from '../working-set/sieve.ts';

/** A request costs a server about as much as this many objects in a list. */
const REQUEST_COST = 10;
const CONCURRENCY = 8;
const RETRY_MS = 1000;

export interface Loading<Item extends object> {
  sieve: Sieve<Item>;
  /** On kcp, that of all workspaces. */
  client: Client;
  /** The kind, in the version that is watched. */
  kind(): KindRef;
  signal: AbortSignal;
  onUnreadable(object: KubeObject, error: Error): void;
}

/** One list request, and the misses that it answers. */
interface Read {
  misses: Miss[];
  workspace?: string;
  namespace?: string;
  name?: string;
}

/** By name or by namespace, whichever costs the server less. If all of that costs more than one whole list, that. */
function readsFor<Item extends object>(sieve: Sieve<Item>, misses: Miss[]): Read[] {
  const bySpace = new Map<string, Miss[]>();
  for (const miss of misses) {
    const space = spaceOf(miss.name);
    if (!bySpace.get(space)?.push(miss)) bySpace.set(space, [miss]);
  }
  let cost = 0;
  const reads = [...bySpace].flatMap(([space, inSpace]): Read[] => {
    const [byName, whole] = [inSpace.length * REQUEST_COST, REQUEST_COST + sieve.countIn(space)];
    cost += Math.min(byName, whole);
    if (byName <= whole) return inSpace.map((miss) => ({ ...miss.name, misses: [miss] }));
    return [{ ...inSpace[0]?.name, name: undefined, misses: inSpace }];
  });
  return reads.length > CONCURRENCY && cost > sieve.count ? [{ misses }] : reads;
}

async function perform<Item extends object>(loading: Loading<Item>, read: Read): Promise<void> {
  const { sieve, client, signal } = loading;
  const { workspace, namespace, name } = read;
  const misses = new Set(read.misses);
  const take = (object: KubeObject) => {
    const miss = sieve.missOf(object);
    if (!miss || !misses.has(miss) || signal.aborted) return;
    try {
      sieve.put(sieve.reduce(object));
    } catch (error) {
      loading.onUnreadable(object, error as Error);
    }
  };
  await (workspace ? oneWorkspace(client, workspace) : client)
    .with({ signal })
    .listPages({ ...loading.kind(), namespace }, { fieldSelector: name && named(name) }, (page) => page.forEach(take));
  for (const miss of misses) sieve.noteAbsent(miss);
}

/** Returns a read's error, if any failed. The others go on, so that one workspace that refuses holds no other up. */
async function performAll<Item extends object>(loading: Loading<Item>, reads: Read[]): Promise<Error | undefined> {
  const queue = reads.values();
  let failure: Error | undefined;
  const work = async () => {
    for (const read of queue) await perform(loading, read).catch((error) => (failure = error));
  };
  await Promise.all(Array.from({ length: CONCURRENCY }, work));
  return failure;
}

/** A function of its own, since a loop that waits would keep the last round's misses alive. */
async function loadOnce<Item extends object>(loading: Loading<Item>, atOnce: boolean): Promise<Error | undefined> {
  const { misses } = loading.sieve;
  if (misses.length === 0) return undefined;
  return performAll(loading, atOnce ? [{ misses }] : readsFor(loading.sieve, misses));
}

/**
 * Reads what a sieve comes to miss, until the signal aborts. The watch goes on meanwhile. After a failure it asks for the
 * very list that the watch began with, and only if that fails too does the kind count as one that cannot be listed.
 */
export async function loadMisses<Item extends object>(loading: Loading<Item>): Promise<void> {
  const { sieve, signal } = loading;
  const news = new EventEmitter();
  sieve.onMissing = () => news.emit('missing');
  let failure: Error | undefined;
  while (!signal.aborted) {
    const isRetry = failure !== undefined;
    failure = await loadOnce(loading, isRetry);
    if (signal.aborted) return;
    sieve.setLoadProblem(isRetry ? failure?.message : undefined);

    if (failure) await sleep(RETRY_MS, undefined, { signal }).catch(() => {});
    else if (sieve.misses.length === 0) await once(news, 'missing', { signal }).catch(() => {});
    // The misses of one turn of the event loop share their reads.
    await setImmediate();
  }
}
