import type { Inventory } from '@kascade/inventory';
import { Gauge, pause, type ServiceContext } from '@kascade/runtime';
import type { Shards } from './shards.ts';

/** If the Leases cannot be read, the lists begin all the same, and their troubles are told. */
const FIRST_SHARE_MS = 3000;

/**
 * Has the inventory hold the shards that are assigned, and has those served that it has listed.
 * Resolves once the first share is known: a list that begins before that has to be made twice.
 */
export function holdShare({ workingSet }: Inventory, shards: Shards, context: ServiceContext): Promise<unknown> {
  if (!workingSet) throw new Error('the inventory is not partial');
  const { log, registry, signal } = context;
  const holdsAll = new Gauge({
    name: 'kascade_watcher_holds_all_tenants',
    help: "1 if tenants' objects bear on each other, so that this replica holds those of every shard",
    registers: [registry],
  });

  let told: string | undefined;
  workingSet.onChange = () => {
    const reason = workingSet.heldWholeFor;
    if (reason !== told) log.info({ reason }, reason ? 'every tenant is held' : "only the shards' tenants are held");
    told = reason;
    holdsAll.set(Number(reason !== undefined));
    shards.serve(workingSet.listed);
  };

  const assigned = new Promise<void>((resolve) => {
    shards.onAssigned = (share) => {
      workingSet.assign(share);
      resolve();
    };
  });
  return Promise.race([assigned, pause(FIRST_SHARE_MS, signal)]);
}
