import type { MappingFailure, Warning } from '@kascade/api';
import {
  type Content,
  failureOf,
  projectedContent,
  projectedPlace,
  projectedStatus,
  projectionOf,
} from '@kascade/inventory';
import type { KubeObject } from '@kascade/kube';
import type { Mapped } from '@kascade/mapping';
import { copyTarget, type Execution, StepError } from './execution.ts';
import { verifiedSource } from './guards/stale-step.ts';

const projection = (execution: Execution, copy: KubeObject | undefined) =>
  projectionOf(execution.verified?.set, execution.facts, verifiedSource(execution), copy);

export function unwrap<Value>(answer: Mapped<Value>): Value {
  if (answer.outcome === 'failed') throw new StepError('MappingFailed', { problem: failureOf(answer.problem).summary });
  return answer.value;
}

/** By the source that was read. One update asks several times. */
const contents = new WeakMap<KubeObject, Mapped<Content> | undefined>();

/** What the source's mapping makes of it, if that is anything but what its author wrote. */
export function mappedContent(execution: Execution, copy?: KubeObject): Content | undefined {
  const given = projection(execution, copy);
  if (!given) return undefined;
  if (given.mapping.contentReadsCopy || !contents.has(given.source))
    contents.set(given.source, projectedContent(given));
  const content = contents.get(given.source);
  return content && unwrap(content);
}

/** The copy, with the status that its mapping sends back. */
export function withMappedStatus(execution: Execution, copy: KubeObject): KubeObject {
  const given = projection(execution, copy);
  const status = given && projectedStatus(given);
  return status ? { ...copy, status: unwrap(status) } : copy;
}

/** The cause may quote the object, so no Decision has it, and it is found anew. */
async function detailOfFailure(execution: Execution): Promise<string | undefined> {
  const { facts, service } = execution;
  const copy = facts.copy && (await service.get(copyTarget(execution, facts.copy.place)));
  const given = projection(execution, copy);
  if (!given) return undefined;
  for (const ask of facts.mapped?.failure ? [projectedContent, projectedPlace] : [projectedStatus]) {
    const answer = ask(given);
    if (answer?.outcome === 'failed') return failureOf(answer.problem).detail;
  }
  return undefined;
}

export const mappingFailureOf = ({ facts: { mapped, source } }: Execution): MappingFailure | undefined =>
  source?.deletedAt ? undefined : (mapped?.failure ?? mapped?.statusFailure);

/** Tells the tenant why a mapping fails. */
export async function explainFailure(execution: Execution, { summary, costly }: MappingFailure): Promise<Warning> {
  const detail = costly ? undefined : await detailOfFailure(execution).catch(() => undefined);
  return { reason: 'MappingFailed', message: detail ?? summary };
}
