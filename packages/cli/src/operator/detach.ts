import { CopySetStatus, copySetKind, formatObject, groupOf, type ObjectRef, SET_FINALIZER } from '@kascade/api';
import { connectSides, type Inventory, ownFinalizers, type Sides, sightOf } from '@kascade/inventory';
import { allWorkspaces, type Client, type KubeObject, oneWorkspace } from '@kascade/kube';
import { colour, progress } from '../output.ts';
import { counted } from '../wording.ts';
import { amend } from './amend.ts';
import { inParallel } from './in-parallel.ts';
import { line, paragraphs, section } from './layout.ts';
import { type OperatorFlags, survey } from './survey.ts';

interface DetachReport {
  sets: { name: string; released: boolean }[];
  /** The sources that this run took a finalizer off. */
  released: number;
  /** The agent's copies, which all stay as they are. */
  copies: number;
  unreached: string[];
}

interface Protected {
  object: ObjectRef;
  client: Client;
  /** On kcp, access to a workspace can end with its last exported object, so those and primaries go last. */
  round: number;
  /** Its workspace is being deleted, and waits only for such objects. */
  holdsAccess: boolean;
}

/** A Decision that was under way when its set was suspended can still add a finalizer, so one pass is not enough. */
const MAX_PASSES = 5;
const MAX_LINES = 20;

function takeStock({ shelves, workspaces }: Inventory, { source: api }: Sides) {
  const sources: Protected[] = [];
  const unseen: string[] = [];
  let copies = 0;
  for (const shelf of shelves.values()) {
    for (const { object, source, copy, primary } of shelf.pairs) {
      if (copy) copies++;
      const { endpoint, deleting = false } = workspaces?.byName.get(object.workspace) ?? {};
      const sight = sightOf(shelf, workspaces, object.workspace);
      if (source?.protected && (endpoint || !workspaces)) {
        const client = endpoint ? oneWorkspace(allWorkspaces(api, endpoint), object.workspace) : api;
        const round = primary ? 2 : Number(groupOf(object.apiVersion).includes('.'));
        sources.push({ object, client, round, holdsAccess: deleting && round > 0 });
      } else if (
        source?.protected ||
        (!source && copy && !copy.marks.state && (sight === 'none' || sight === 'partial'))
      ) {
        unseen.push(`${formatObject(object)} cannot be seen: its kind, its workspace or the claim on it is missing`);
      }
    }
  }
  return { sources, unseen, copies };
}

const without = ({ metadata }: KubeObject, own: string[]) =>
  metadata.finalizers?.some((it) => own.includes(it))
    ? { finalizers: metadata.finalizers.filter((it) => !own.includes(it)) }
    : undefined;

/** Lists afresh and releases, until a pass finds nothing more that it can release. */
async function releaseSources(flags: OperatorFlags, sides: Sides): Promise<Omit<DetachReport, 'sets'>> {
  let released = 0;
  for (let pass = 1; ; pass++) {
    const unreached: string[] = [];
    const onGap = (problem: string) => unreached.push(problem);
    const { sources, unseen, copies } = await survey(flags, sides, { onGap }, (it) => takeStock(it, sides));
    const earlier = released;
    const meter = progress();
    for (const round of [0, 1, 2]) {
      const due = sources.filter((it) => it.round === round);
      const behind = unreached.length > 0;
      await inParallel(due, async ({ object, client, holdsAccess }) => {
        if (behind && holdsAccess) {
          unreached.push(`${formatObject(object)} is left for last: access to its workspace would end with it`);
          return;
        }
        meter.update(`releasing sources: ${released - earlier} of ${sources.length}`);
        await amend(client, object, (found) => without(found, ownFinalizers(flags.agent, found.metadata))).then(
          (written) => written && released++,
          (error: Error) => unreached.push(`${formatObject(object)} keeps its finalizer: ${error.message}`),
        );
      });
    }
    meter.done();
    if (released > earlier && pass < MAX_PASSES) continue;
    if (released > earlier)
      unreached.push('finalizers keep coming back: does another installation use this agent name?');
    return { released, copies, unreached: [...unreached, ...unseen] };
  }
}

/** Suspends the sets, and takes the agent's finalizers off sources and sets. No copy is written. */
export async function detach(flags: OperatorFlags): Promise<DetachReport> {
  const sides = connectSides(flags);
  const collection = { ...copySetKind, namespace: flags.agentNamespace };
  const found = await sides.service.list(collection);
  if (found.length === 0) {
    return { sets: [], released: 0, copies: 0, unreached: [] };
  }
  // While one set is not suspended the agent puts finalizers back, so a failure here ends the command.
  await inParallel(found, ({ metadata: { name } }) =>
    sides.service.patch({ ...collection, name }, { spec: { suspend: true } }),
  );

  const { unreached, ...counts } = await releaseSources(flags, sides);
  const hadCopies = found.some(({ status }) => CopySetStatus.safeParse(status).data?.synced);
  if (hadCopies && counts.copies === 0 && unreached.length === 0)
    unreached.push(`the sets count copies, and none is linked to the agent ${flags.agent}: check --agent`);
  const whole = unreached.length === 0;
  const sets: DetachReport['sets'] = [];
  for (const { name } of found.map(({ metadata }) => metadata)) {
    let released = true;
    await amend(sides.service, { ...collection, name }, (set) => {
      // Released, a set that is being deleted would go, and with it the record of the kinds that are still to do.
      released = whole || !set.metadata.deletionTimestamp;
      return released ? without(set, [SET_FINALIZER]) : undefined;
    }).catch((error: Error) => {
      released = false;
      unreached.push(`the set ${name} keeps its finalizer: ${error.message}`);
    });
    sets.push({ name, released });
  }
  return { sets, ...counts, unreached };
}

export function renderDetach({ sets, released, copies, unreached }: DetachReport): string {
  if (sets.length === 0)
    return 'There is no CopySet, and so no kind to look for finalizers on. Check --agent-namespace.';
  const names = (chosen: typeof sets) => line(chosen.map(({ name }) => name).join(', '));
  const kept = sets.filter((set) => !set.released);
  const more = unreached.length > MAX_LINES ? [`and ${unreached.length - MAX_LINES} more, which -o json lists`] : [];
  return paragraphs(
    [
      `Suspended ${counted(sets.length, 'set')}: ${names(sets)}.`,
      `Released ${counted(released, 'source')}, and kept ${counted(copies, 'copy', 'copies')}.`,
      ...(kept.length > 0 ? [`These sets keep their finalizer for now: ${names(kept)}.`] : []),
    ].join('\n'),
    section('Not reached', [...unreached.slice(0, MAX_LINES).map(line), ...more].join('\n')),
    unreached.length > 0
      ? `${colour.red('Not fully detached.')} Put that right, and run kascade detach again.`
      : `${colour.green('Detached.')} The agent can be uninstalled.`,
  );
}
