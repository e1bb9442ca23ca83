import { syncRequestKind } from '@kascade/api';
import { Bus } from '@kascade/bus';
import { connectSides, Inventory, Tracker, type View } from '@kascade/inventory';
import { mirror } from '@kascade/kube';
import { pause, repeat, type Service } from '@kascade/runtime';
import { dispatchChanges, lookAt } from './dispatch.ts';
import { FailureEvents } from './failure-events.ts';
import { Failures } from './failures.ts';
import { holdShare } from './hold-share.ts';
import { MappingTurns } from './mapping-turns.ts';
import { exposeMetrics } from './metrics.ts';
import { Publisher } from './publisher.ts';
import { Queue } from './queue.ts';
import { RecentDeletions } from './recent-deletions.ts';
import { RequestReporter } from './request-status.ts';
import { Requests } from './requests.ts';
import { raiserOf, SetEvents } from './set-events.ts';
import { SetReporter } from './set-status.ts';
import { topicsOf } from './set-topics.ts';
import { Shards } from './shards.ts';
import { StatusCache } from './status-cache.ts';

const REPORT_EVERY_MS = 200;
const EVENTS_EVERY_MS = 1000;
/** A kind that is slow to list does not keep the others waiting for longer than this. */
const FIRST_LISTS_MS = 30_000;

/** Joins each source with its copy, and publishes an Observation when the pair needs a Decision. */
export const run: Service = async (context) => {
  const { flags, log, signal, registry } = context;
  const sides = connectSides(flags);
  const service = sides.service.with({ signal });
  const bus = await Bus.join(context, 'watcher');
  const warn = (message: string) => (error: Error | string) => log.warn({ error: String(error) }, message);

  const mappingTurns = new MappingTurns((object) => inventory.reconsider(object));
  const inventory: Inventory = new Inventory(flags, {
    onKcp: Boolean(sides.endpointSlice),
    partial: true,
    withRequest: (view): View => requests.attach(view),
    admitMapping: (object, evaluate) => mappingTurns.admit(object, evaluate),
  });
  const tracker = new Tracker(inventory, sides, { onTrouble: warn('cannot watch') });
  const statusCache = new StatusCache();
  const reconsider = () => {
    for (const { object } of statusCache.unsettled.values()) inventory.reconsider(object);
  };
  const requests = new Requests(reconsider);
  const shards = new Shards(sides.service, context, () => bus.connected);
  const queue: Queue = new Queue({
    publisher: new Publisher(bus, context),
    log,
    maxInFlight: flags.maxInFlight,
    look: (object) => lookAt(object, inventory, { shards, requests, queue }),
    onCopyDeleted: (object, uid) => inventory.noteDeleted(object, uid),
    onDue: (object) => inventory.reconsider(object),
  });
  const failures = new Failures(statusCache, queue, () => shards.notesOfOthers);
  const recentDeletions = new RecentDeletions(flags.deletionBurst);
  const raiseOnSet = raiserOf(service, flags.agent);
  const failureEvents = new FailureEvents(raiseOnSet);
  const setEvents = new SetEvents(topicsOf(statusCache, recentDeletions), raiseOnSet);
  const setReporter = new SetReporter(service, tracker, statusCache, failures);
  const requestReporter = new RequestReporter(service, tracker, statusCache, requests);

  dispatchChanges(inventory, statusCache, queue);
  exposeMetrics(registry, { tracker, statusCache, failures, recentDeletions, queue, shards });
  const firstShare = holdShare(inventory, shards, context);
  shards.onChange = reconsider;
  shards.note = () => failures.note();
  bus.on('reconnect', () => queue.resend());
  bus.onOutcome((outcome) => {
    for (const listener of [statusCache, recentDeletions, requestReporter, queue]) listener.noteOutcome(outcome);
  }, warn('an unreadable Outcome is ignored'));
  context.readyWhen(() => {
    if (!tracker.settled || !requests.open) return [...tracker.troubles.values()][0] ?? 'listing';
    return bus.connected ? (shards.served.size > 0 ? undefined : 'waiting for its lease') : 'NATS is gone';
  });

  const firstLists = async () => {
    for (const started = Date.now(); !tracker.settled && !signal.aborted && Date.now() - started < FIRST_LISTS_MS; )
      await pause(10, signal);
  };
  const whileLeading = (everyMs: number, task: () => Promise<void>, trouble: string) =>
    repeat(everyMs, signal, async () => (shards.leading ? task() : undefined), warn(trouble));
  const collection = { ...syncRequestKind, namespace: flags.agentNamespace };

  await Promise.all([
    firstShare.then(() => tracker.run(signal)),
    mirror({ client: service, collection, signal, onTrouble: warn('cannot watch') }, (all) => {
      requests.replace(all);
      reconsider();
    }),
    shards.run(firstLists()),
    whileLeading(REPORT_EVERY_MS, () => setReporter.report(), 'cannot write a status'),
    whileLeading(REPORT_EVERY_MS, () => requestReporter.report(), 'cannot write a status'),
    whileLeading(
      EVENTS_EVERY_MS,
      () => failureEvents.raise(inventory.snapshot.catalog.sets, failures.all()),
      'cannot raise an Event',
    ),
    whileLeading(EVENTS_EVERY_MS, () => setEvents.raise(inventory.snapshot.catalog.sets), 'cannot raise an Event'),
  ]);
  queue.stop();
  await bus.close();
};
