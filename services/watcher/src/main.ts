import { syncRequestKind } from '@kascade/api';
import { Bus } from '@kascade/bus';
import { connectSides, Inventory, Tracker } from '@kascade/inventory';
import { mirror } from '@kascade/kube';
import { pause, repeat, type Service } from '@kascade/runtime';
import { dispatchChanges, lookAt } from './dispatch.ts';
import { exposeMetrics } from './metrics.ts';
import { Publisher } from './publisher.ts';
import { Queue } from './queue.ts';
import { RequestReporter } from './request-status.ts';
import { Requests } from './requests.ts';
import { SetReporter } from './set-status.ts';
import { Shards } from './shards.ts';
import { StatusCache } from './status-cache.ts';

const REPORT_EVERY_MS = 200;
/** A kind that is slow to list does not keep the others waiting for longer than this. */
const FIRST_LISTS_MS = 30_000;

/** Joins each source with its copy, and publishes an Observation when the pair needs a Decision. */
export const run: Service = async (context) => {
  const { flags, log, signal, registry } = context;
  const sides = connectSides(flags);
  const service = sides.service.with({ signal });
  const bus = await Bus.join(context, 'watcher');
  const warn = (message: string) => (error: Error | string) => log.warn({ error: String(error) }, message);

  const inventory = new Inventory({ agent: flags.agent, agentNamespace: flags.agentNamespace });
  const tracker = new Tracker(inventory, sides, { onTrouble: warn('cannot watch') });
  const statusCache = new StatusCache();
  const requests = new Requests();
  const shards = new Shards(sides.service, context, () => bus.connected);
  const queue = new Queue({
    publisher: new Publisher(bus, context),
    log,
    maxInFlight: flags.maxInFlight,
    look: (object) => lookAt(object, inventory, shards, requests),
    onCopyDeleted: (object, uid) => inventory.noteDeleted(object, uid),
    onUnpublishable: (object, problem) => statusCache.noteFailure(object, problem),
  });
  const setReporter = new SetReporter(service, tracker, statusCache);
  const requestReporter = new RequestReporter(service, tracker, statusCache, requests);
  const reconsider = () => {
    for (const { object } of statusCache.unsettled.values()) inventory.onChange(object);
  };

  dispatchChanges(inventory, statusCache, queue);
  exposeMetrics(registry, statusCache, queue, shards);
  shards.onChange = reconsider;
  bus.on('reconnect', () => queue.resend());
  bus.onOutcome((outcome) => {
    for (const listener of [statusCache, requestReporter, queue]) listener.noteOutcome(outcome);
  }, warn('an unreadable Outcome is ignored'));
  context.readyWhen(() => {
    if (!tracker.settled || !requests.open) return [...tracker.troubles.values()][0] ?? 'listing';
    return bus.connected ? (shards.owned.size > 0 ? undefined : 'waiting for its lease') : 'NATS is gone';
  });

  const takePart = async () => {
    for (const started = Date.now(); !tracker.settled && !signal.aborted && Date.now() - started < FIRST_LISTS_MS; )
      await pause(10, signal);
    await shards.run();
  };
  const report = (reporter: SetReporter | RequestReporter) =>
    repeat(
      REPORT_EVERY_MS,
      signal,
      async () => (shards.leading ? reporter.report() : undefined),
      warn('cannot write a status'),
    );
  const collection = { ...syncRequestKind, namespace: flags.agentNamespace };

  await Promise.all([
    tracker.run(signal),
    mirror({ client: service, collection, signal, onTrouble: warn('cannot watch') }, (all) => {
      requests.replace(all);
      reconsider();
    }),
    takePart(),
    report(setReporter),
    report(requestReporter),
  ]);
  queue.stop();
  await bus.close();
};
