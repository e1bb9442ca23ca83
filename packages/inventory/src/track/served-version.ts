import { setTimeout as sleep } from 'node:timers/promises';
import { groupOf, type KindRef } from '@kascade/api';
import {
  type Client,
  KindMissingError,
  type Reflector,
  type ResourceType,
  runReflector,
  servedVersionsOf,
} from '@kascade/kube';
import type { WatchState } from '../store/state.ts';

const FIRST_PAUSE_MS = 200;
const MAX_PAUSE_MS = 3000;

const typeIn = (client: Client, kind: KindRef): Promise<ResourceType | undefined> =>
  client.resolve(kind).catch((error) => (error instanceof KindMissingError ? undefined : Promise.reject(error)));

/**
 * The kind in the version that is named, else in any that the server has: a version that is mistyped or no longer served
 * hides neither copies nor finalizers. Undefined if it is served in none.
 */
export async function servedTypeOf(client: Client, kind: KindRef): Promise<ResourceType | undefined> {
  const named = await typeIn(client, kind);
  if (named) return named;
  for (const apiVersion of await servedVersionsOf(client, groupOf(kind.apiVersion))) {
    const other = await typeIn(client, { apiVersion, kind: kind.kind });
    if (other) return other;
  }
  return undefined;
}

export const listedAs = (kind: KindRef, { apiVersion, plural, namespaced }: ResourceType): WatchState => ({
  state: 'listed',
  plural,
  namespaced,
  servedAs: apiVersion === kind.apiVersion ? undefined : apiVersion,
});

type KindReflector<Kept> = Reflector<Kept> & { onMissing(): void };

async function untilServed(client: Client, kind: KindRef, signal: AbortSignal): Promise<void> {
  while (!signal.aborted && !(await typeIn(client, kind).catch(() => undefined)))
    await sleep(MAX_PAUSE_MS, undefined, { signal }).catch(() => {});
}

/** Reflects one version, until it is no longer served, or the named one is. */
async function reflectVersion<Kept>(reflector: KindReflector<Kept>, { apiVersion, kind }: KindRef): Promise<void> {
  const ended = new AbortController();
  const signal = AbortSignal.any([reflector.signal, ended.signal]);
  if (apiVersion !== reflector.collection.apiVersion)
    void untilServed(reflector.client, reflector.collection, signal).then(() => ended.abort());
  await runReflector({
    ...reflector,
    collection: { apiVersion, kind },
    signal,
    onTrouble(error) {
      reflector.onTrouble(error);
      if (error instanceof KindMissingError) ended.abort();
    },
  });
}

/** Reflects a kind in whichever version {@link servedTypeOf} finds, until the signal aborts. */
export async function reflectKind<Kept>(reflector: KindReflector<Kept>): Promise<void> {
  const { client, collection, signal } = reflector;
  for (let pause = FIRST_PAUSE_MS; !signal.aborted; pause = Math.min(2 * pause, MAX_PAUSE_MS)) {
    const found = await servedTypeOf(client.with({ signal }), collection).catch((error: Error) => error);
    if (signal.aborted) return;
    if (found instanceof Error) reflector.onTrouble(found);
    else if (found) await reflectVersion(reflector, found);
    else reflector.onMissing();
    await sleep(pause, undefined, { signal }).catch(() => {});
  }
}
