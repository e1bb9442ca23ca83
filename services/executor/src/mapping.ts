import type { Warning } from '@kascade/api';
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

function unwrap<Value>(answer: Mapped<Value>): Value {
  if (answer.outcome === 'failed') throw new StepError('MappingFailed', { problem: failureOf(answer.problem).summary });
  return answer.value;
}

/** What the source's mapping makes of it, if that is anything but what its author wrote. */
export function mappedContent(execution: Execution, copy?: KubeObject): Content | undefined {
  const given = projection(execution, copy);
  const content = given && projectedContent(given);
  return content && unwrap(content);
}

/** The copy, with the status that its mapping sends back. */
export function withMappedStatus(execution: Execution, copy: KubeObject): KubeObject {
  const given = projection(execution, copy);
  const status = given && projectedStatus(given);
  return status ? { ...copy, status: unwrap(status) } : copy;
}

/** Tells the tenant why a mapping fails. The cause may quote their object, so no Decision has it, and it is found anew. */
export async function explainFailure(execution: Execution): Promise<Warning | undefined> {
  const { facts, service } = execution;
  if (!facts.source || facts.source.deletedAt) return undefined;
  const copy = facts.copy && (await service.get(copyTarget(execution, facts.copy.place)));
  const given = projection(execution, copy);
  if (!given) return undefined;
  const questions = facts.mapped?.failure ? [projectedContent, projectedPlace] : [projectedStatus];
  for (const ask of questions) {
    const answer = ask(given);
    if (answer?.outcome !== 'failed') continue;
    const { summary, detail = summary } = failureOf(answer.problem);
    return { reason: 'MappingFailed', message: detail };
  }
  return undefined;
}
