import type { Decision, Outcome } from '@kascade/api';
import { Counter, Histogram, type Registry } from '@kascade/runtime';

/** Returns the function that counts one finished step. */
export function exposeMetrics(registry: Registry): (decision: Decision, outcome: Outcome) => void {
  const registers = [registry];
  const steps = new Counter({
    name: 'kascade_steps_total',
    help: 'Steps by action, result and, for those that delete a copy, propagation',
    labelNames: ['action', 'result', 'propagation'],
    registers,
  });
  const latency = new Histogram({
    name: 'kascade_deletion_seconds',
    help: "From a source's deletionTimestamp, which has whole seconds, until it is released",
    buckets: [1, 2, 5, 15, 60, 300, 1800, 7200],
    registers,
  });
  return ({ observation, plan: { step, settings } }, { action, result, left, at }) => {
    steps.inc({
      action,
      result,
      propagation: action === 'delete' || action === 'recreate' ? settings.Propagation.value : '',
    });
    const deletedAt = observation.facts.source?.deletedAt;
    const released = left.source !== undefined && (step.action === 'release' || 'release' in step);
    if (deletedAt && released) latency.observe(Math.max(0, Date.parse(at) - Date.parse(deletedAt)) / 1000);
  };
}
