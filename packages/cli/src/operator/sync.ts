import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  copySetKind,
  formatIssues,
  type Requested,
  SyncRequestSpec,
  SyncRequestStatus,
  syncRequestKind,
} from '@kascade/api';
import { Catalog, connectSides, type SetEntry } from '@kascade/inventory';
import { Client, type KubeObject, type Target } from '@kascade/kube';
import { assess, isOutOfSync, matchesFacts } from '@kascade/rules';
import { colour, progress, table } from '../output.ts';
import type { Forecast } from './forecast.ts';
import { forecastTable, gravestFirst, tally } from './forecast-report.ts';
import { line, paragraphs } from './layout.ts';
import { missingKinds, type OperatorFlags, requireSet, survey, viewsOf } from './survey.ts';
import { forecastWithRelated } from './what-if.ts';

export interface SyncFlags extends OperatorFlags, Requested {
  namespace?: string[];
  kind?: string[];
  name?: string[];
  dryRun?: boolean;
  timeout: number;
}

type SyncReport = Omit<SyncRequestStatus, 'pending'> & { request: string; namespace: string; set: string };

const POLL_MS = 200;
/** A watcher that runs records a request's targets within a second or two. */
const PICKUP_MS = 15_000;

function specOf(set: string, { prune, replace, force, adopt, namespace, kind, name }: SyncFlags): SyncRequestSpec {
  const selector = (namespace ?? kind ?? name) && { namespaces: namespace, resourceTypes: kind, resourceNames: name };
  const { data, error } = SyncRequestSpec.safeParse({ set, selector, prune, replace, force, adopt });
  if (error) throw new Error(`no such request can be made: ${formatIssues(error)}`);
  return data;
}

function assertCanAct({ name, spec, problem, kinds }: SetEntry, flags: SyncFlags): void {
  if (problem) throw new Error(`the spec of the set ${name} cannot be read: ${problem}`);
  if (spec.suspend) throw new Error(`the set ${name} is suspended: resume it by removing spec.suspend`);
  const known = [...kinds.values()].map(({ kind }) => kind);
  const unknown = flags.kind?.find((kind) => !known.some((it) => it.toLowerCase() === kind.toLowerCase()));
  if (unknown) throw new Error(`the set ${name} has no kind ${unknown}: it has ${known.join(', ')}`);
}

/** What a request would do to the objects that are out of sync now. It only reads. */
export async function previewSync(name: string, flags: SyncFlags): Promise<{ set: string; changes: Forecast[] }> {
  const { set, selector, ...requested } = specOf(name, flags);
  return survey(flags, connectSides(flags), { concerns: (it) => it.name === set }, (inventory) => {
    const entry = requireSet(inventory, set);
    assertCanAct(entry, flags);
    for (const problem of missingKinds(inventory, entry.kinds.keys())) console.error(`Warning: ${line(problem)}`);
    const targets = viewsOf(inventory).filter((view) => {
      const { standing, atRest } = assess(view.facts, view.configuration);
      const outOfSync = !atRest && isOutOfSync(standing);
      return view.set?.name === set && outOfSync && (!selector || matchesFacts(selector, view.facts));
    });
    const asked = targets.map((view) => ({ ...view, facts: { ...view.facts, request: { name: '', ...requested } } }));
    return { set, changes: gravestFirst([...forecastWithRelated(inventory, asked).values()]) };
  });
}

export const renderPreview = ({ changes }: { changes: Forecast[] }): string =>
  paragraphs(forecastTable(changes), `Dry run: ${tally(changes) || 'nothing is out of sync'}. Nothing was written.`);

/** Left behind, a request would act whenever a watcher next starts, on whatever is out of sync by then. */
async function withdraw(service: Client, request: Target, { metadata }: KubeObject): Promise<never> {
  const fate = await service.delete(request, { preconditions: { uid: metadata.uid } }).then(
    () => 'so it was withdrawn',
    (error: Error) => `and it could not be withdrawn (${error.message})`,
  );
  throw new Error(`no watcher took up the SyncRequest ${request.name}, ${fate}: check that the agent runs`);
}

/** Returns the status once it is no longer running, or has not changed for `patienceMs`. */
async function followRequest(service: Client, request: Target, made: KubeObject, patienceMs: number) {
  const meter = progress();
  let status: SyncRequestStatus | undefined;
  let changedAt = Date.now();
  try {
    for (; ; await sleep(POLL_MS)) {
      const overdue = Date.now() - changedAt > (status ? patienceMs : Math.min(patienceMs, PICKUP_MS));
      const found = await service.get(request).catch((error: Error) => error);
      if (!found) throw new Error(`the SyncRequest ${request.name} was deleted before it ended`);
      if (found instanceof Error) {
        if (overdue) throw new Error(`the SyncRequest ${request.name} is open, and cannot be read: ${found.message}`);
        continue;
      }
      const latest = SyncRequestStatus.safeParse(found.status).data;
      if (latest && latest.phase !== 'Running') return latest;
      if (latest?.message !== status?.message) changedAt = Date.now();
      else if (overdue) return latest ?? (await withdraw(service, request, made));
      status = latest;
      meter.update(status?.message ?? 'waiting for a watcher to take the request up');
    }
  } finally {
    meter.done();
  }
}

/** Makes a SyncRequest and follows it. It needs rights on the service cluster alone. */
export async function sync(set: string, flags: SyncFlags): Promise<SyncReport> {
  const spec = specOf(set, flags);
  const service = Client.from(flags);
  const namespace = flags.agentNamespace;
  const found = await service.get({ ...copySetKind, namespace, name: set });
  const entry = found && new Catalog(flags, [found], undefined).get(set);
  if (!entry) throw new Error(`there is no CopySet named ${set} in the namespace ${namespace}`);
  assertCanAct(entry, flags);

  const name = `${set}-${randomBytes(4).toString('hex')}`;
  const made = await service.create({ ...syncRequestKind, metadata: { name, namespace }, spec });
  if (flags.output === 'table') console.log(`Made the SyncRequest ${name}.`);
  const request = { ...syncRequestKind, namespace, name };
  const { pending: _, ...status } = await followRequest(service, request, made, flags.timeout);
  return { request: name, namespace, set, ...status };
}

export function renderSync({ request, namespace, set, phase, message, results, skipped, failed }: SyncReport): string {
  const rows = results.map((it) => [
    line(it.object),
    it.result === 'failed' ? colour.red(it.result) : it.result,
    line(it.message),
  ]);
  const unlisted = skipped + failed - results.length;
  const cancel = `To cancel it: kubectl delete syncrequest ${request} -n ${namespace}`;
  const ending = {
    Succeeded: `${colour.green('Succeeded')}: ${line(message)}.`,
    Failed: `${colour.red('Failed')}: ${line(message)}.`,
    Held: `${colour.yellow('Held')}: ${line(message)}.\nTo go on: kascade approve --set ${set} --all\n${cancel}`,
    Running: `${colour.yellow('No progress')}: ${line(message)}.\nThe request stays open; kascade status ${set} shows what it waits for.\n${cancel}`,
  }[phase];
  return paragraphs(
    rows.length > 0 && `${table(['OBJECT', 'RESULT', 'WHY'], rows)}${unlisted > 0 ? `\nand ${unlisted} more` : ''}`,
    ending,
  );
}
