import { type Call, type Decision, formatObject, type Outcome } from '@kascade/api';
import type { Sides } from '@kascade/inventory';
import type { Client } from '@kascade/kube';
import type { ServiceContext } from '@kascade/runtime';
import { Events } from './events.ts';
import type { Execution, StepResult } from './execution.ts';
import { exposeMetrics } from './metrics.ts';
import { outcomeOf } from './outcome.ts';
import { perform } from './perform.ts';
import { resultOfError } from './results.ts';
import { createShared } from './shared.ts';
import { sourceClients } from './workspaces.ts';

/** No request is sent this long after a Decision was taken up. */
const DEADLINE_MS = 20_000;

const levels = {
  done: 'info',
  held: 'info',
  nothing: 'debug',
  stale: 'debug',
  refused: 'warn',
  failed: 'warn',
} as const;

/** Returns the function that turns a Decision into its Outcome. It never throws. */
export function createExecutor(
  sides: Sides,
  { flags, log, registry }: ServiceContext,
): (decision: Decision) => Promise<Outcome> {
  const shared = createShared(sides, flags);
  const sourceClientOf = sourceClients(sides);
  const events = new Events(log);
  const count = exposeMetrics(registry);

  return async (decision) => {
    const { facts } = decision.observation;
    const record = { startedAt: new Date(), calls: [] as Call[], left: {} };
    const deadline = record.startedAt.getTime() + DEADLINE_MS;
    const recorded = (client: Client, side: Call['side']) =>
      client.with({ onCall: (call) => record.calls.push({ side, ...call }) });

    let stepResult: StepResult;
    try {
      const source = recorded(await sourceClientOf(facts), 'source');
      const execution: Execution = {
        agent: flags.agent,
        decision,
        facts,
        shared,
        source: source.with({ deadline }),
        service: recorded(sides.service, 'service').with({ deadline }),
        left: record.left,
      };
      const { warnings } = decision.plan;
      const ended = await perform(execution).then(
        (it) => ({ stepResult: it, warnings }),
        // The warnings are about facts that may no longer hold.
        (error) => ({ stepResult: resultOfError(error), warnings: [] }),
      );
      stepResult = ended.stepResult;
      // An Event tells of what has happened, so the step's deadline is not its own.
      await events.raiseAll(source, execution, stepResult, ended.warnings);
    } catch (error) {
      stepResult = resultOfError(error);
    }

    const outcome = outcomeOf(decision, stepResult, record);
    const { action, result, code, message } = outcome;
    count(decision, outcome);
    log[levels[result]](
      { correlationId: decision.id, object: formatObject(facts.object), action, result, code, detail: message },
      'step ended',
    );
    return outcome;
  };
}
