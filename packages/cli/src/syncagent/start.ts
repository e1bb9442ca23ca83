import { customResourceDefinitions } from '@kascade/api';
import { runOnEmbeddedBus } from '@kascade/bus';
import { connectSides } from '@kascade/inventory';
import { publishedResourceDefinition } from '@kascade/publisher/definition';
import { runServices } from '@kascade/runtime';
import { loadServices, type ServiceName, SYNC_SERVICES, services } from '../services.ts';
import { busDirectoryOf } from './bus-directory.ts';
import { type Installation, install } from './definitions.ts';
import { type SyncagentFlags, serviceFlagsOf } from './flags.ts';
import { LeaderElection } from './leader-election.ts';
import { logDestinationOf } from './log.ts';

/** `named`: the flags give a NATS server. */
export type BusChoice = { named: true } | { named: false; directory?: string };

function installationsFor(syncs: boolean): Installation[] {
  const own = syncs ? customResourceDefinitions() : [];
  return [
    { definition: publishedResourceDefinition(), command: 'kascade crds --published-resource', upgrades: false },
    ...own.map((definition) => ({ definition, command: 'kascade crds', upgrades: true })),
  ];
}

/** Runs every service in this process, as api-syncagent's flags ask. */
export async function startSyncagent(given: SyncagentFlags, bus: BusChoice): Promise<void> {
  const flags = { ...serviceFlagsOf(given), logDestination: logDestinationOf(given.logFormat) };
  const { source, service } = connectSides(flags);
  const syncs = !flags.disabledControllers?.includes('sync');
  const names = (Object.keys(services) as ServiceName[]).filter((name) => syncs || !SYNC_SERVICES.includes(name));
  const [running] = await Promise.all([
    loadServices(names),
    ...installationsFor(syncs).map((it) => install(service, it)),
  ]);

  const election = given.enableLeaderElection ? new LeaderElection(service, flags) : undefined;
  if (election) {
    for (const [name, run] of Object.entries(running)) running[name] = election.whenLeading(run);
    running.election = election.run;
  }

  try {
    if (bus.named || !syncs) return await runServices(running, flags);
    const directory = bus.directory ?? (await busDirectoryOf(flags.agent, [source.url, service.url]));
    await runOnEmbeddedBus(running, flags, directory);
  } finally {
    await election?.release();
  }
}
