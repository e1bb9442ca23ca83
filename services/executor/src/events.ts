import { digest, formatObject } from '@kascade/api';
import { hasCode } from '@kascade/kube';
import type { Logger } from '@kascade/runtime';
import type { Execution, StepResult } from './execution.ts';

const TIMEOUT_MS = 3000;
/** Half of a server's default time to live for Events. */
const REMEMBER_MS = 30 * 60_000;
const MAX_REMEMBERED = 10_000;

/** Tells tenants what happened, by Kubernetes Events on their sources. A failed Event never fails a step. */
export class Events {
  readonly #raisedAt = new Map<string, number>();

  constructor(private readonly log: Logger) {}

  async raise(
    execution: Execution,
    { reason, message, once, normal }: NonNullable<StepResult['event']>,
  ): Promise<void> {
    const { facts, agent } = execution;
    const offer = facts.return?.offer;
    const { apiVersion, kind, namespace, name } = offer?.marks.primary ?? facts.object;
    const uid = offer?.primaryUid ?? facts.source?.uid;
    // The same message has the same name, so it is raised once however often the step is tried.
    const eventName = `kascade.${digest([agent, uid, reason, message, once])}`;
    if (!uid || Date.now() - (this.#raisedAt.get(eventName) ?? 0) < REMEMBER_MS) return;

    const now = new Date().toISOString();
    const event = {
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { name: eventName, namespace: namespace || 'default' },
      involvedObject: { apiVersion, kind, namespace, name, uid },
      type: normal ? 'Normal' : 'Warning',
      reason,
      message: message.slice(0, 1024),
      source: { component: `kascade/${agent}` },
      count: 1,
      firstTimestamp: now,
      lastTimestamp: now,
    };
    try {
      await execution.source.with({ signal: AbortSignal.timeout(TIMEOUT_MS), deadline: undefined }).create(event);
    } catch (error) {
      const fields = {
        correlationId: execution.decision.id,
        object: formatObject(facts.object),
        error: (error as Error).message,
      };
      if (!hasCode(error, 409)) return this.log.debug(fields, 'cannot raise an Event');
    }
    if (this.#raisedAt.size >= MAX_REMEMBERED) this.#raisedAt.clear();
    this.#raisedAt.set(eventName, Date.now());
  }
}
