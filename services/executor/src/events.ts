import { setTimeout as sleep } from 'node:timers/promises';
import { digest, formatObject, type ObjectRef, resultOfCode, type Warning, wordsOfCode } from '@kascade/api';
import { type Client, eventManifest, hasCode, KindMissingError } from '@kascade/kube';
import type { Logger } from '@kascade/runtime';
import type { Execution, StepResult } from './execution.ts';

/** How long a step keeps its slot for its Events. One that takes longer goes on alone, since it may not come again. */
const WAIT_MS = 3000;
const TIMEOUT_MS = 15_000;
/** Half of a server's default time to live for Events. */
const REMEMBER_MS = 30 * 60_000;
const MAX_REMEMBERED = 10_000;
const NAME_PREFIX = 'kascade.';

/** After how many retries in a row the tenant is told. Either takes some seconds of back-off. */
const STALE_ATTEMPTS = 9;
const FAILED_ATTEMPTS = 4;

type TenantEvent = NonNullable<StepResult['event']>;

/** Where a set copies Events, a Warning about one of Kascade's own would be the next source to warn about. */
const isOwnEvent = ({ kind, name }: ObjectRef) => kind === 'Event' && name.startsWith(NAME_PREFIX);

/** Guarantee 9: a Warning for a step that keeps ending in a retry, and has no Event of its own to say why. */
function failingEventOf({ decision }: Execution, stepResult: StepResult): TenantEvent | undefined {
  const cause = stepResult.unfinished ?? stepResult;
  const result = resultOfCode(cause.code);
  if (result !== 'stale' && result !== 'refused' && result !== 'failed') return undefined;
  if (decision.observation.attempt < (result === 'stale' ? STALE_ATTEMPTS : FAILED_ATTEMPTS)) return undefined;
  // The addresses and the accounts of the service cluster are not the tenant's to know.
  const words =
    cause.code === 'RequestFailed' ? "a request fails; the set's status has the details" : wordsOfCode(cause);
  return { reason: 'SyncFailing', message: `${cause.code}: ${words}` };
}

/** Tells tenants what happened, by Kubernetes Events on their sources. A failed Event never fails a step. */
export class Events {
  readonly #raisedAt = new Map<string, number>();

  constructor(private readonly log: Logger) {}

  async raiseAll(source: Client, execution: Execution, stepResult: StepResult, warnings: Warning[]): Promise<void> {
    // A lost copy is told of when it has been made again, and each time.
    const once = stepResult.code === 'Created' ? execution.left.copy : undefined;
    const ofPolicy = warnings.flatMap((it) => (it.reason !== 'CopyLost' ? [it] : once ? [{ ...it, once }] : []));
    const ofStep = stepResult.event ?? failingEventOf(execution, stepResult) ?? [];
    const raising = [ofPolicy, ofStep].flat().map((event) => this.#raise(source, execution, event));
    if (raising.length > 0) await Promise.race([Promise.all(raising), sleep(WAIT_MS, undefined, { ref: false })]);
  }

  async #raise(source: Client, execution: Execution, { reason, message, once, normal }: TenantEvent): Promise<void> {
    const { facts, agent } = execution;
    const offer = facts.return?.offer;
    const object = offer?.marks.primary ?? facts.object;
    const uid = offer?.primaryUid ?? facts.source?.uid;
    // The same message has the same name, so it is raised once however often the step is tried.
    const eventName = `${NAME_PREFIX}${digest([agent, uid, reason, message, once])}`;
    if (!uid || isOwnEvent(object) || Date.now() - (this.#raisedAt.get(eventName) ?? 0) < REMEMBER_MS) return;

    const { apiVersion, kind, namespace, name } = object;
    const event = eventManifest({
      name: eventName,
      about: { apiVersion, kind, namespace, name, uid },
      type: normal ? 'Normal' : 'Warning',
      reason,
      message,
      component: `kascade/${agent}`,
    });
    try {
      await source.with({ signal: AbortSignal.timeout(TIMEOUT_MS) }).create(event);
    } catch (error) {
      const fields = {
        correlationId: execution.decision.id,
        object: formatObject(facts.object),
        reason,
        error: (error as Error).message,
      };
      // Refusals are routine: a namespace may be terminating or gone, and on kcp the claim on Events may be missing or rejected.
      const level = hasCode(error, 403, 404) || error instanceof KindMissingError ? 'debug' : 'warn';
      if (!hasCode(error, 409)) return this.log[level](fields, 'cannot raise an Event');
    }
    if (this.#raisedAt.size >= MAX_REMEMBERED) this.#raisedAt.clear();
    this.#raisedAt.set(eventName, Date.now());
  }
}
