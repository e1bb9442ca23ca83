import { copySetKind, formatObject, kindKey, type ObjectRef } from '@kascade/api';
import {
  configMapKind,
  definitionOf,
  Inventory,
  type SetEntry,
  type Sides,
  type Snapshot,
  Tracker,
  type TrackerOptions,
  type View,
} from '@kascade/inventory';
import { pause } from '@kascade/runtime';
import type { Connection } from './connection.ts';

interface SurveyOptions extends Pick<TrackerOptions, 'reviseSets' | 'only'> {
  /** The sets whose kinds must be seen in full. Default: all. */
  concerns?(set: SetEntry): boolean;
  /** Told of each list that failed. Without it, the first one ends the survey. */
  onGap?(problem: string): void;
}

export function* gapsOf(
  { inventory: { snapshot }, troubles }: Tracker,
  { concerns = () => true }: SurveyOptions,
): Iterable<string> {
  yield* troubles.values();
  for (const key of new Set(snapshot.catalog.sets.filter(concerns).flatMap(({ kinds }) => [...kinds.keys()]))) {
    for (const { state, message } of snapshot.kind(key)?.problems ?? []) if (state === 'failed') yield message;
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
    connection.onProgress?.(`listing ${tracker.listing.join(', ') || 'the sets'}`);
    await pause(20, signal);
  }
}

/** The tracker settles without waiting to hear whether sources go because their CRD does. */
async function checkDefinitions(inventory: Inventory, { source, endpointSlice }: Sides): Promise<void> {
  for (const { kind, plural = '' } of endpointSlice ? [] : inventory.snapshot.kinds()) {
    if (!inventory.snapshot.seen(kind).some((it) => it.source?.deletedAt)) continue;
    const definition = definitionOf({ ...kind, plural });
    const found = definition && (await source.get(definition, { metadataOnly: true }));
    inventory.setKindTerminating(kind, found?.metadata.deletionTimestamp !== undefined);
  }
}

/**
 * Lists both sides as the watcher does, and hands a snapshot to `read`.
 * `read` must not wait: the snapshot is emptied when it returns.
 */
export async function survey<Result>(
  connection: Connection,
  options: SurveyOptions,
  read: (snapshot: Snapshot) => Result,
): Promise<Result> {
  if (connection.live && !options.reviseSets && !options.onGap) return read(connection.live());
  const inventory = new Inventory(connection, { onKcp: Boolean(connection.endpointSlice) });
  const tracker = new Tracker(inventory, connection, options);
  const controller = new AbortController();
  try {
    await Promise.race([untilSettled(connection, tracker, options, controller.signal), tracker.run(controller.signal)]);
    if (!options.onGap) await checkDefinitions(inventory, connection);
    // An edit of a set in the meantime can have begun a list anew.
    if (!tracker.settled) await untilSettled(connection, tracker, options, controller.signal);
    return read(inventory.snapshot);
  } finally {
    controller.abort();
  }
}

/** One line for each kind of a set that a side does not serve. */
export function missingKinds(snapshot: Snapshot, kinds: Iterable<string>): string[] {
  const gaps = [...kinds].flatMap((key) => snapshot.kind(key)?.problems ?? []);
  return [...new Set(gaps.flatMap(({ state, message }) => (state === 'failed' ? [] : message)))];
}

export function requireSet({ catalog, identity }: Snapshot, name: string): SetEntry {
  const set = catalog.get(name);
  if (set) return set;
  const others = catalog.sets.map((it) => it.name).join(', ') || 'none: check --agent-namespace';
  throw new Error(`there is no CopySet named ${name} in the namespace ${identity.agentNamespace} (it has ${others})`);
}

/** Throws, with the reason, if the agent knows of no such object. */
export function requireView(snapshot: Snapshot, object: ObjectRef): View {
  const view = snapshot.view(object);
  if (view) return view;
  const key = kindKey(object);
  if (!snapshot.kind(key))
    throw new Error(`no CopySet in the namespace ${snapshot.identity.agentNamespace} names the kind ${key}`);
  throw new Error(missingKinds(snapshot, [key])[0] ?? `${formatObject(object)} is not on the source, and has no copy`);
}
