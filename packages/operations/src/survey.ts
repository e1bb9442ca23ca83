import { copySetKind, formatObject, kindKey, type ObjectRef, objectKey } from '@kascade/api';
import {
  configMapKind,
  definitionOf,
  Inventory,
  type SetEntry,
  type Sides,
  Tracker,
  type View,
  viewOf,
} from '@kascade/inventory';
import type { KubeObject } from '@kascade/kube';
import { pause } from '@kascade/runtime';
import type { Connection, Snapshot } from './connection.ts';

interface SurveyOptions {
  /** The sets whose kinds must be seen in full. Default: all. */
  concerns?(set: SetEntry): boolean;
  reviseSets?(sets: KubeObject[]): KubeObject[];
  /** Told of each list that failed. Without it, the first one ends the survey. */
  onGap?(problem: string): void;
}

function* gapsOf({ inventory, troubles }: Tracker, { concerns = () => true }: SurveyOptions): Iterable<string> {
  yield* troubles.values();
  for (const key of new Set(inventory.catalog.sets.filter(concerns).flatMap(({ kinds }) => [...kinds.keys()]))) {
    for (const { state, message } of inventory.shelves.get(key)?.gaps ?? []) if (state === 'failed') yield message;
  }
}

async function untilSettled(
  connection: Connection,
  tracker: Tracker,
  options: SurveyOptions,
  signal: AbortSignal,
): Promise<void> {
  for (;;) {
    const blind = tracker.troubles.get(copySetKind.kind) ?? tracker.troubles.get(configMapKind.kind);
    if (blind) throw new Error(`the service cluster cannot be read: ${blind}`);
    const gaps = [...gapsOf(tracker, options)];
    if (gaps[0] && !options.onGap) throw new Error(gaps[0]);
    if (tracker.settled) return gaps.forEach((gap) => void options.onGap?.(gap));
    const waiting = [...tracker.inventory.shelves]
      .filter(([, shelf]) => shelf.feeds.some((it) => it.state === 'pending'))
      .map(([key]) => key);
    connection.onProgress?.(`listing ${waiting.join(', ') || 'the sets'}`);
    await pause(20, signal);
  }
}

/** The tracker settles without waiting to hear whether sources go because their CRD does. */
async function checkDefinitions({ shelves }: Inventory, { source, endpointSlice }: Sides): Promise<void> {
  for (const shelf of endpointSlice ? [] : shelves.values()) {
    if (![...shelf.pairs].some((pair) => pair.source?.deletedAt)) continue;
    const definition = definitionOf(await source.resolve(shelf.kind));
    const found = definition && (await source.get(definition, { metadataOnly: true }));
    shelf.terminating = found?.metadata.deletionTimestamp !== undefined;
  }
}

/**
 * Lists both sides as the watcher does, and hands the inventory to `read`, which may change it to ask "what if".
 * `read` must not wait: the inventory is emptied when it returns.
 */
export async function survey<Result>(
  connection: Connection,
  options: SurveyOptions,
  read: (snapshot: Snapshot) => Result,
): Promise<Result> {
  if (connection.live && !options.reviseSets && !options.onGap) return read(connection.live());
  const { agent, agentNamespace } = connection;
  const inventory = new Inventory({ agent, agentNamespace });
  const tracker = new Tracker(inventory, connection, { reviseSets: options.reviseSets });
  const controller = new AbortController();
  try {
    await Promise.race([untilSettled(connection, tracker, options, controller.signal), tracker.run(controller.signal)]);
    if (!options.onGap) await checkDefinitions(inventory, connection);
    return read(inventory);
  } finally {
    controller.abort();
  }
}

/** Every object that the agent knows of, in order. One that is yet to be sent back has no pair of its own. */
export function viewsOf(inventory: Inventory): View[] {
  const objects = new Map<string, ObjectRef>();
  for (const pair of inventory.pairs()) {
    const related = pair.primary?.asks.length ? inventory.relations.relatedOf(pair) : [];
    for (const object of [pair.object, ...related]) objects.set(objectKey(object), object);
  }
  return [...objects].sort(([a], [b]) => (a < b ? -1 : 1)).flatMap(([, object]) => viewOf(inventory, object) ?? []);
}

/** One line for each kind of a set that a side does not serve. */
export function missingKinds({ shelves }: Inventory, kinds: Iterable<string>): string[] {
  const gaps = [...kinds].flatMap((key) => shelves.get(key)?.gaps ?? []);
  return [...new Set(gaps.flatMap(({ state, message }) => (state === 'missing' ? message : [])))];
}

export function requireSet({ catalog, identity }: Inventory, name: string): SetEntry {
  const set = catalog.get(name);
  if (set) return set;
  const others = catalog.sets.map((it) => it.name).join(', ') || 'none: check --agent-namespace';
  throw new Error(`there is no CopySet named ${name} in the namespace ${identity.agentNamespace} (it has ${others})`);
}

/** Throws, with the reason, if the agent knows of no such object. */
export function requireView(snapshot: Snapshot, object: ObjectRef): View {
  const view = viewOf(snapshot, object);
  if (view) return view;
  const key = kindKey(object);
  if (!snapshot.shelves.has(key))
    throw new Error(`no CopySet in the namespace ${snapshot.identity.agentNamespace} names the kind ${key}`);
  throw new Error(missingKinds(snapshot, [key])[0] ?? `${formatObject(object)} is not on the source, and has no copy`);
}
