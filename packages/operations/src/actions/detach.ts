import {
  CopySetStatus,
  copySetKind,
  formatObject,
  groupOf,
  inheritanceKeyOf,
  type ObjectRef,
  SET_FINALIZER,
  SYNCAGENT_FINALIZER,
} from '@kascade/api';
import { isSetFor, ownFinalizers, type Sides, type Snapshot } from '@kascade/inventory';
import { allWorkspaces, type Client, type KubeObject, oneWorkspace } from '@kascade/kube';
import { z } from 'zod';
import type { Connection } from '../connection.ts';
import { inParallel } from '../in-parallel.ts';
import { survey } from '../survey.ts';
import { amend, withoutFinalizers } from './amend.ts';
import { assertRightSource } from './wrong-source.ts';

export const DetachReport = z.object({
  sets: z.array(z.object({ name: z.string(), released: z.boolean() })),
  /** The sources that this run took a finalizer off. */
  released: z.int(),
  /** The agent's copies, which all stay as they are. */
  copies: z.int(),
  unreached: z.array(z.string()),
});
export type DetachReport = z.infer<typeof DetachReport>;

export interface DetachRequest {
  /** api-syncagent is to go on with the copies. */
  handBack?: boolean;
}

interface Protected {
  object: ObjectRef;
  client: Client;
  /** On kcp, access to a workspace can end with its last exported object, so those and primaries go last. */
  round: number;
  /** Its workspace is being deleted, and waits only for such objects. */
  holdsAccess: boolean;
  /** It is a primary, and its copy is to go when it does. */
  guardsCopy: boolean;
}

/** A Decision that was under way when its set was suspended can still add a finalizer, so one pass is not enough. */
const MAX_PASSES = 5;

function takeStock(snapshot: Snapshot, { source: api }: Sides) {
  const sources: Protected[] = [];
  const unseen: string[] = [];
  let copies = 0;
  for (const { kind, sources: watches } of snapshot.kinds()) {
    for (const { object, source, copy } of snapshot.seen(kind)) {
      if (copy) copies++;
      const { endpoint = '', deletedAt } = snapshot.workspace(object.workspace) ?? {};
      const visibility = snapshot.visibility(kind, object.workspace) ?? 'whole';
      if (source?.protected) {
        const client = endpoint ? oneWorkspace(allWorkspaces(api, endpoint), object.workspace) : api;
        const watch = watches.get(endpoint);
        const apiVersion = (watch?.state === 'listed' && watch.servedAs) || object.apiVersion;
        const round = snapshot.isPrimary(object) ? 2 : Number(groupOf(apiVersion).includes('.'));
        sources.push({
          object: { ...object, apiVersion },
          client,
          round,
          holdsAccess: Boolean(deletedAt) && round > 0,
          guardsCopy: copy !== undefined && !copy.marks.state && !copy.marks.related,
        });
      } else if (!source && copy && !copy.marks.state && visibility !== 'whole') {
        unseen.push(`${formatObject(object)} cannot be seen: its kind, its workspace or the claim on it is missing`);
      }
    }
  }
  return { sources, unseen, copies };
}

/** api-syncagent's finalizer takes the place of the agent's in one write, so no deletion slips through in between. */
function handedBack(agent: string, found: KubeObject) {
  const own = ownFinalizers(agent, found.metadata);
  if (own.length === 0) return undefined;
  const { finalizers = [], deletionTimestamp } = found.metadata;
  const others = finalizers.filter((it) => it === SYNCAGENT_FINALIZER || !own.includes(it));
  return {
    // A terminating source accepts no new finalizer.
    finalizers: deletionTimestamp ? others : [...new Set([...others, SYNCAGENT_FINALIZER])],
    annotations: { [inheritanceKeyOf(agent)]: null },
  };
}

/** Lists afresh and releases, until a pass finds nothing more that it can release. */
async function releaseSources(
  connection: Connection,
  { handBack }: DetachRequest,
): Promise<Omit<DetachReport, 'sets'>> {
  let released = 0;
  for (let pass = 1; ; pass++) {
    const unreached: string[] = [];
    const onGap = (problem: string) => unreached.push(problem);
    const { sources, unseen, copies } = await survey(connection, { onGap }, (it) => takeStock(it, connection));
    const earlier = released;
    for (const round of [0, 1, 2]) {
      const due = sources.filter((it) => it.round === round);
      const behind = unreached.length > 0;
      await inParallel(due, async ({ object, client, holdsAccess, guardsCopy }) => {
        if (behind && holdsAccess) {
          unreached.push(`${formatObject(object)} is left for last: access to its workspace would end with it`);
          return;
        }
        connection.onProgress?.(`releasing sources: ${released - earlier} of ${sources.length}`);
        await amend(client, object, (found) =>
          handBack && guardsCopy
            ? handedBack(connection.agent, found)
            : withoutFinalizers(found, ownFinalizers(connection.agent, found.metadata)),
        ).then(
          (written) => written && released++,
          (error: Error) => unreached.push(`${formatObject(object)} keeps its finalizer: ${error.message}`),
        );
      });
    }
    if (released > earlier && pass < MAX_PASSES) continue;
    if (released > earlier)
      unreached.push('finalizers keep coming back: does another installation use this agent name?');
    return { released, copies, unreached: [...unreached, ...unseen] };
  }
}

/** Suspends the sets, and takes the agent's finalizers off sources and sets. No copy is written. */
export async function detach(connection: Connection, request: DetachRequest = {}): Promise<DetachReport> {
  const collection = { ...copySetKind, namespace: connection.agentNamespace };
  const found = (await connection.service.list(collection)).filter((set) => isSetFor(connection.agent, set));
  if (found.length === 0) {
    return { sets: [], released: 0, copies: 0, unreached: [] };
  }
  // A list that fails proves nothing here, and is reported below.
  const gaps: string[] = [];
  await survey(connection, { onGap: (gap) => gaps.push(gap) }, (it) => gaps.length > 0 || assertRightSource(it));
  // While one set is not suspended the agent puts finalizers back, so a failure here ends the command.
  await inParallel(found, ({ metadata: { name } }) =>
    connection.service.patch({ ...collection, name }, { spec: { suspend: true } }),
  );

  const { unreached, ...counts } = await releaseSources(connection, request);
  const hadCopies = found.some(({ status }) => CopySetStatus.safeParse(status).data?.synced);
  if (hadCopies && counts.copies === 0 && unreached.length === 0)
    unreached.push(`the sets count copies, and none is linked to the agent ${connection.agent}: check --agent`);
  const whole = unreached.length === 0;
  const sets: DetachReport['sets'] = [];
  for (const { name } of found.map(({ metadata }) => metadata)) {
    let released = true;
    await amend(connection.service, { ...collection, name }, (set) => {
      // Released, a set that is being deleted would go, and with it the record of the kinds that are still to do.
      released = whole || !set.metadata.deletionTimestamp;
      return released ? withoutFinalizers(set, [SET_FINALIZER]) : undefined;
    }).catch((error: Error) => {
      released = false;
      unreached.push(`the set ${name} keeps its finalizer: ${error.message}`);
    });
    sets.push({ name, released });
  }
  return { sets, ...counts, unreached };
}
