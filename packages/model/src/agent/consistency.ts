import { formatObject, objectKey } from '@kascade/api';
import type { Snapshot } from '@kascade/inventory';
import { assess, decide } from '@kascade/rules';
import type { World } from '../world/world.ts';
import { Reflection } from './reflection.ts';
import type { Watcher } from './watcher.ts';

/** Long enough for every list to come in, and for the burst that they look like to settle. */
const SETTLE_MS = 40_000;

type Difference = [check: string, object: string, detail: string];

function plansIn(snapshot: Snapshot): Map<string, string> {
  return new Map(
    snapshot.views().map(({ facts, configuration, set }) => {
      const { action, code, cause } = decide(facts, configuration).step;
      return [formatObject(facts.object), [action, code, cause, set?.name].join(' ')];
    }),
  );
}

/** An object that the watcher would judge otherwise if it looked again. */
export function missedWakeUp({ snapshot, reports }: Watcher): Difference | undefined {
  for (const { facts, configuration } of snapshot.views()) {
    const [last, now] = [reports.get(objectKey(facts.object))?.code, assess(facts, configuration).code];
    if (last !== now) return ['missed wake-up', formatObject(facts.object), `last seen as ${last}, and is ${now}`];
  }
  return undefined;
}

/** An object for which an inventory that is built afresh gives another plan. */
export async function staleInventory(world: World, { snapshot }: Watcher): Promise<Difference | undefined> {
  const fresh = new Reflection(world);
  fresh.start();
  await world.clock.advance(SETTLE_MS);
  const [kept, built] = [plansIn(snapshot), plansIn(fresh.inventory.snapshot)];
  fresh.stop();
  // A primary whose copy has gone still waits for what that copy used, which only a watcher that saw it can know.
  const remembered = snapshot.views().flatMap(({ facts }) => (facts.formerUses ? formatObject(facts.object) : []));
  const waitsLonger = (object: string) => remembered.includes(object) && kept.get(object)?.includes('awaits-related');
  const object = [...kept.keys(), ...built.keys()].find((it) => kept.get(it) !== built.get(it) && !waitsLonger(it));
  return object
    ? ['stale inventory', object, `it plans "${kept.get(object)}", and a new one "${built.get(object)}"`]
    : undefined;
}
