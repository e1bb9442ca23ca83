import { syncRequestKind } from '@kascade/api';
import { Bus } from '@kascade/bus';
import { connectSides, Inventory, Tracker, type View } from '@kascade/inventory';
import { mirror } from '@kascade/kube';
import { pause, repeat, type Service } from '@kascade/runtime';
import { dispatchChanges, lookAt } from './dispatch.ts';
import { Failures } from './failures.ts';
import { MappingTurns } from './mapping-turns.ts';
import { exposeMetrics } from './metrics.ts';
import { Publisher } from './publisher.ts';
import { Queue } from './queue.ts';
import { RequestReporter } from './requests/request-status.ts';
import { Requests } from './requests/requests.ts';
import { FailureEvents } from './sets/failure-events.ts';
import { RecentDeletions } from './sets/recent-deletions.ts';
import { raiserOf, SetEvents } from './sets/set-events.ts';
import { SetReporter } from './sets/set-status.ts';
import { objectTopics, setTopics } from './sets/set-topics.ts';
import { holdShare } from './shards/hold-share.ts';
import { FIRST_LISTS_MS } from './shards/members.ts';
import { Shards } from './shards/shards.ts';
import { StatusCache } from './status-cache.ts';
import { Census } from './summaries/census.ts';
import { Consensus } from './summaries/consensus.ts';
import { Summaries } from './summaries/summaries.ts';

const REPORT_EVERY_MS = 200;
const EVENTS_EVERY_MS = 1000;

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
    onDue: (object) => shards.serves(object) && inventory.reconsider(object),
  });
  const summaries = new Summaries(tracker, statusCache, new Failures(statusCache, queue), shards);
  const census = new Census(tracker, summaries);
  const recentDeletions = new RecentDeletions(flags.deletionBurst);
  const raiseOnSet = raiserOf(service, flags.agent);
  const failureEvents = new FailureEvents(raiseOnSet);
  const setEvents = new SetEvents(setTopics(recentDeletions), raiseOnSet);
  const objectEvents = new SetEvents(objectTopics(statusCache), raiseOnSet);
  const setReporter = new SetReporter(service, tracker, census, new Consensus(summaries));
  const requestReporter = new RequestReporter(service, tracker, statusCache, requests, shards);

  dispatchChanges(inventory, statusCache, queue, shards);
  exposeMetrics(registry, { tracker, census, recentDeletions, queue, shards });
  const firstShare = holdShare(inventory, shards, context);
  shards.annotations = () => summaries.annotations();
  bus.on('reconnect', () => queue.resend());
  bus.onOutcome((outcome) => {
    for (const listener of [statusCache, recentDeletions, requestReporter, queue]) listener.noteOutcome(outcome);
  }, warn('an unreadable Outcome is ignored'));
  context.readyWhen(() => {
    if (!tracker.settled || !requests.open) return [...tracker.troubles.values()][0] ?? 'listing';
    return bus.connected ? (shards.served.size > 0 ? undefined : 'waiting for its lease') : 'NATS is gone';
  });

  const firstLists = async () => {
    const until = Date.now() + FIRST_LISTS_MS;
    while (!tracker.settled && !signal.aborted && (shards.covered || Date.now() < until)) await pause(10, signal);
  };
  const every = (everyMs: number, trouble: string, task: () => unknown) =>
    repeat(everyMs, signal, async () => void (await task()), warn(trouble));
  const sets = () => inventory.snapshot.catalog.sets;
  const failures = () => sets().flatMap((set) => census.of(set).totals?.failures ?? []);
  const collection = { ...syncRequestKind, namespace: flags.agentNamespace };

  await Promise.all([
    firstShare.then(() => tracker.run(signal)),
    mirror({ client: service, collection, signal, onTrouble: warn('cannot watch') }, (all) => {
      requests.replace(all);
      reconsider();
    }),
    shards.run(firstLists()),
    every(REPORT_EVERY_MS, 'cannot summarize', () => summaries.refresh() && shards.renewSoon()),
    // The leader counts as it reports. The others keep totals that their gauges can fall back on.
    every(EVENTS_EVERY_MS, 'cannot count', () => shards.leading || census.count()),
    every(REPORT_EVERY_MS, 'cannot write a status', () => shards.leading && setReporter.report()),
    every(REPORT_EVERY_MS, 'cannot write a status', () => shards.reporting && requestReporter.report()),
    every(EVENTS_EVERY_MS, 'cannot raise an Event', () => shards.leading && failureEvents.raise(sets(), failures())),
    every(EVENTS_EVERY_MS, 'cannot raise an Event', () => shards.leading && setEvents.raise(sets())),
    every(EVENTS_EVERY_MS, 'cannot raise an Event', () => shards.reporting && objectEvents.raise(sets())),
  ]);
  queue.stop();
  await bus.close();
};
