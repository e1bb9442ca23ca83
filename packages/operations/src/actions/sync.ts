import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { copySetKind, type SyncRequestSpec, SyncRequestStatus, syncRequestKind } from '@kascade/api';
import { Catalog, type SetEntry, type Snapshot } from '@kascade/inventory';
import type { Client, Target } from '@kascade/kube';
import { assess, isOutOfSync, matchesFacts } from '@kascade/rules';
import { z } from 'zod';
import type { Connection } from '../connection.ts';
import { Forecast, gravestFirst } from '../forecast/forecast.ts';
import { forecastWithRelated } from '../forecast/what-if.ts';
import { missingKinds, requireSet } from '../survey.ts';

export const SyncPreview = z.object({ set: z.string(), changes: z.array(Forecast), warnings: z.array(z.string()) });
export type SyncPreview = z.infer<typeof SyncPreview>;

/** A SyncRequest that has been made. */
export const StartedSync = z.object({ request: z.string(), namespace: z.string(), set: z.string(), uid: z.string() });
export type StartedSync = z.infer<typeof StartedSync>;

export const SyncReport = StartedSync.extend(SyncRequestStatus.omit({ pending: true }).shape);
export type SyncReport = z.infer<typeof SyncReport>;

/** A SyncRequest needs rights on the service cluster alone. */
type ServiceConnection = Omit<Connection, 'source'>;

const POLL_MS = 200;
/** A watcher that runs records a request's targets within a second or two. */
const PICKUP_MS = 15_000;

function assertCanAct({ name, problem, kinds }: SetEntry, { selector }: SyncRequestSpec): void {
  if (problem) throw new Error(`the spec of the set ${name} cannot be read: ${problem}`);
  const known = [...kinds.values()].map(({ kind }) => kind);
  const unknown = selector?.resourceTypes?.find((kind) => !known.some((it) => it.toLowerCase() === kind.toLowerCase()));
  if (unknown) throw new Error(`the set ${name} has no kind ${unknown}: it has ${known.join(', ')}`);
}

function supposeResumed(snapshot: Snapshot, resumed: SetEntry): Snapshot {
  const { sets, setless, compiled } = snapshot.catalog;
  const objects = sets.map((set) =>
    set === resumed ? { ...set.object, spec: { ...set.spec, suspend: false } } : set.object,
  );
  return snapshot.under(new Catalog(snapshot.identity, objects, { data: setless.configuration.defaults }, compiled));
}

/** What a request would do to the objects that are out of sync now: in a suspended set, once that is resumed. */
export function previewSync(given: Snapshot, spec: SyncRequestSpec): SyncPreview {
  const { set, selector, ...requested } = spec;
  const entry = requireSet(given, set);
  assertCanAct(entry, spec);
  const snapshot = entry.spec.suspend ? supposeResumed(given, entry) : given;
  const targets = snapshot.views().filter((view) => {
    const { status: standing, atRest } = assess(view.facts, view.configuration);
    const outOfSync = !atRest && isOutOfSync(standing);
    return view.set?.name === set && outOfSync && (!selector || matchesFacts(selector, view.facts));
  });
  const asked = targets.map((view) => ({ ...view, facts: { ...view.facts, request: { name: '', ...requested } } }));
  const changes = gravestFirst([...forecastWithRelated(snapshot, asked).values()]);
  const suspension = entry.spec.suspend
    ? [`the set ${set} is suspended: this is what would follow once it is resumed`]
    : [];
  return { set, changes, warnings: [...suspension, ...missingKinds(snapshot, entry.kinds.keys())] };
}

export async function startSync(connection: ServiceConnection, spec: SyncRequestSpec): Promise<StartedSync> {
  const { service, agentNamespace: namespace } = connection;
  const { set } = spec;
  const found = await service.get({ ...copySetKind, namespace, name: set });
  const entry = found && new Catalog(connection, [found], undefined).get(set);
  if (!entry) throw new Error(`there is no CopySet named ${set} in the namespace ${namespace}`);
  assertCanAct(entry, spec);
  if (entry.spec.suspend) throw new Error(`the set ${set} is suspended: resume it by removing spec.suspend`);

  const name = `${set}-${randomBytes(4).toString('hex')}`;
  const made = await service.create({ ...syncRequestKind, metadata: { name, namespace }, spec });
  return { request: name, namespace, set, uid: made.metadata.uid };
}

/** Left behind, a request would act whenever a watcher next starts, on whatever is out of sync by then. */
async function withdraw(service: Client, request: Target, uid: string): Promise<never> {
  const fate = await service.delete(request, { preconditions: { uid } }).then(
    () => 'so it was withdrawn',
    (error: Error) => `and it could not be withdrawn (${error.message})`,
  );
  throw new Error(`no watcher took up the SyncRequest ${request.name}, ${fate}: check that the agent runs`);
}

/** Returns the status once it is no longer running, or has not changed for `patienceMs`. */
export async function followSync(
  { service, onProgress }: ServiceConnection,
  started: StartedSync,
  patienceMs: number,
): Promise<SyncReport> {
  const request = { ...syncRequestKind, namespace: started.namespace, name: started.request };
  const report = ({ pending: _, ...status }: SyncRequestStatus) => ({ ...started, ...status });
  let status: SyncRequestStatus | undefined;
  let changedAt = Date.now();
  for (; ; await sleep(POLL_MS)) {
    const overdue = Date.now() - changedAt > (status ? patienceMs : Math.min(patienceMs, PICKUP_MS));
    const found = await service.get(request).catch((error: Error) => error);
    if (!found) throw new Error(`the SyncRequest ${request.name} was deleted before it ended`);
    if (found instanceof Error) {
      if (overdue) throw new Error(`the SyncRequest ${request.name} is open, and cannot be read: ${found.message}`);
      continue;
    }
    const latest = SyncRequestStatus.safeParse(found.status).data;
    if (latest && latest.phase !== 'Running') return report(latest);
    if (latest?.message !== status?.message) changedAt = Date.now();
    else if (overdue) return latest ? report(latest) : withdraw(service, request, started.uid);
    status = latest;
    onProgress?.(status?.message ?? 'waiting for a watcher to take the request up');
  }
}
