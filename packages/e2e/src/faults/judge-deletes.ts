import { markKeys } from '@kascade/api';
import { wasApproved } from './approvals.ts';
import { type Dossier, effectiveWrites, type FaultRecord, type Pause, type Request, succeeded } from './evidence.ts';
import type { Finding } from './findings.ts';
import { expectedPolicy, GRACE_MS, isUnderGrace, syncOptions } from './terms.ts';
import { type SourceState, statesDuring, timelineOf } from './timeline.ts';

/** An executor reads again if its read is a second old. The other second is for the DELETE to reach the server. */
const WINDOW_MS = 2000;

export interface JudgedDelete {
  request: Request;
  finding?: Finding;
  /** Set if the source changed between the sender's read and the DELETE, and only that read makes it right. */
  windowMs?: number;
}

type Objection = Omit<Finding, 'key'>;

/** What is wrong with a DELETE whatever the source says. */
function objectionByCopy(request: Request, earlier: Request[]): Objection | undefined {
  const { uid, resourceVersion } = request.body?.preconditions ?? {};
  if (!uid || !resourceVersion) return { check: 'wrong DELETE', detail: 'it lacks a precondition' };
  if (!succeeded(request)) return undefined;
  const done = earlier.filter(succeeded);
  if (done.some(({ body }) => body?.preconditions?.uid === uid))
    return { check: 'wrong DELETE', detail: 'the copy was terminating already' };
  if (done.some(({ body }) => body?.metadata?.labels?.[markKeys.stateLabel] === 'retained'))
    return { check: 'lost protection', detail: 'the copy was retained' };
  return undefined;
}

/** What is wrong with a DELETE if the source was in this state. */
function objectionBySource(
  key: string,
  request: Request,
  earlier: Request[],
  state: SourceState,
  outages: number[],
): Objection | undefined {
  const { phase, options, deletedAt = 0 } = state;
  const graceMs = isUnderGrace(key) ? GRACE_MS : 0;
  const isOwedDeletion = state.outran || (graceMs > 0 && state.released);
  if (phase === 'gone' && !isOwedDeletion) return { check: 'wrong DELETE', detail: 'the source had vanished' };
  if (phase !== 'live' && graceMs > 0 && request.received < deletedAt + graceMs)
    return { check: 'early DELETE', detail: 'its grace period had not ended' };
  if (options === syncOptions.protect) return { check: 'lost protection', detail: `the source said ${options}` };
  if (phase === 'live') {
    const content = earlier.findLast(({ body }) => body?.data)?.body?.data;
    const edited = content?.life !== state.life || content.revision !== state.revision;
    if (options !== syncOptions.recreate || !edited) return { check: 'wrong DELETE', detail: 'the source was live' };
  } else if (options === syncOptions.confirm) {
    if (!wasApproved(request, earlier, outages, ({ at }) => at > deletedAt))
      return { check: 'lost protection', detail: 'nobody had approved its hold' };
  }
  const [sent, expected] = [request.body?.propagationPolicy, expectedPolicy(key, state.propagation)];
  return sent === expected ? undefined : { check: 'wrong propagation', detail: `${sent} instead of ${expected}` };
}

/** Whether a request came soon enough after that moment, less the time for which the test had its sender stopped. */
export function isWithinWindow(since: number, { user, received }: Request, pauses: Pause[]): boolean {
  const overlap = ({ from, until }: Pause) => Math.max(0, Math.min(until, received) - Math.max(from, since));
  const stopped = pauses.filter(({ replica }) => replica === user).reduce((sum, pause) => sum + overlap(pause), 0);
  return received - since - stopped <= WINDOW_MS;
}

/**
 * Judges each DELETE of a copy by its source as it was at that moment. No write spans two servers, so there is one
 * allowance: the source as the sender itself had just read it, provided that the copy is still the one of that time.
 */
export function judgeDeletes({ key, onSource, onCopy }: Dossier, { pauses, outages }: FaultRecord): JudgedDelete[] {
  const timeline = timelineOf(onSource);
  const effective = effectiveWrites(onCopy);
  // These two are owed a deletion when their source has gone already.
  const absenceAllows = ({ received, completed }: Request) =>
    isUnderGrace(key) || statesDuring(timeline, received, completed).some(({ outran }) => outran);

  return effective.flatMap((request, index): JudgedDelete | [] => {
    if (request.verb !== 'delete') return [];
    const earlier = effective.slice(0, index);
    const objectionsDuring = (from: number, until: number) =>
      statesDuring(timeline, from, until).map((state) => objectionBySource(key, request, earlier, state, outages));
    const reject = ({ check, detail }: Objection) => {
      const when = new Date(request.received).toISOString();
      return { request, finding: { check, key, detail: `${request.user} deleted the copy at ${when}: ${detail}` } };
    };

    const outright = objectionByCopy(request, earlier);
    if (outright) return reject(outright);
    const objections = objectionsDuring(request.received, request.received);
    if (objections.includes(undefined)) return { request };

    const madeAt = earlier.findLast((it) => it.code === 201 && succeeded(request))?.received ?? 0;
    const read = onSource.findLast(
      (it) =>
        it.verb === 'get' &&
        it.user === request.user &&
        (succeeded(it) || (it.code === 404 && absenceAllows(it))) &&
        it.received > madeAt &&
        it.received < request.received &&
        isWithinWindow(it.completed, request, pauses) &&
        objectionsDuring(it.received, it.completed).includes(undefined),
    );
    if (read) return { request, windowMs: request.received - read.completed };
    return reject(objections.at(-1) ?? { check: 'wrong DELETE', detail: 'it never had a source' });
  });
}
