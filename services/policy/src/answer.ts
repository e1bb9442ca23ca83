import { type Configuration, EVENT_FORMAT, formatObject, type Observation } from '@kascade/api';
import type { Bus } from '@kascade/bus';
import { decide } from '@kascade/rules';
import { Counter, type ServiceContext } from '@kascade/runtime';

const MAX_REMEMBERED = 1000;

/** Publishes the Decision for each Observation, under the configuration that the Observation cites. */
export function answerObservations(bus: Bus, { log, registry }: ServiceContext) {
  const decisions = new Counter({
    name: 'kascade_decisions_total',
    help: 'Decisions, by the action of their step',
    labelNames: ['action'],
    registers: [registry],
  });

  // A configuration is named by its digest, so what is remembered cannot go out of date.
  const remembered = new Map<string, Configuration>();
  const configurationOf = async (hash: string) => {
    const configuration = remembered.get(hash) ?? (await bus.loadConfiguration(hash));
    if (!configuration) throw new Error(`the configuration ${hash} is not on the bus`);
    if (remembered.size >= MAX_REMEMBERED) remembered.clear();
    remembered.set(hash, configuration);
    return configuration;
  };

  return async (observation: Observation): Promise<void> => {
    const { id, facts } = observation;
    const plan = decide(facts, await configurationOf(observation.configuration));
    await bus.publish({ type: 'decision', v: EVENT_FORMAT, id, at: new Date().toISOString(), observation, plan });
    const { action, reason } = plan.step;
    decisions.inc({ action });
    log.debug({ correlationId: id, object: formatObject(facts.object), action, reason }, 'decided');
  };
}
