import { addressOf, formatPlace, sameJson } from '@kascade/api';
import type { View } from '@kascade/inventory';
import { decide, selectingResource } from '@kascade/rules';
import type { Effect, Forecast } from './forecast.ts';

/** One object under the sets as they are, and as they would be. */
export interface Revised {
  before: View | undefined;
  after: View;
}

const namingOf = (view: View | undefined) => view?.set && selectingResource(view.set.spec, view.facts)?.naming;

/** It has a copy, and a mapping on at least one side of the edit. */
export const hasMappedCopy = ({ before, after }: Revised): boolean =>
  after.facts.copy !== undefined && (before?.facts.mapped ?? after.facts.mapped) !== undefined;

export const isRenamed = (it: Revised): boolean =>
  hasMappedCopy(it) && Boolean(it.before?.set) && !sameJson(namingOf(it.before), namingOf(it.after));

function statusChangeOf({ before, after }: Revised): { effect: Effect; reason: string } | undefined {
  const [was, is] = [before?.facts.mapped, after.facts.mapped];
  const failure = is?.statusFailure;
  if (failure && !sameJson(failure, was?.statusFailure))
    return { effect: 'conflict', reason: `its status is not sent back: ${failure.detail ?? failure.summary}` };
  const isOther = was?.status !== is?.status && decide(after.facts, after.configuration).syncStatus;
  return isOther ? { effect: 'send-back', reason: 'its source gets another status' } : undefined;
}

/** Adds what a step's own reason does not tell of a mapping: where a new copy goes, and what becomes of the status. */
export function withMapping(forecast: Forecast, revised: Revised): Forecast {
  const { object, mapped } = revised.after.facts;
  if (mapped?.place && ['create', 'recreate'].includes(forecast.effect)) {
    const address = addressOf(object, mapped.place);
    return { ...forecast, reason: `${forecast.reason}; it gets ${address.kind} ${formatPlace(address)}` };
  }
  const status = statusChangeOf(revised);
  if (!status) return forecast;
  return forecast.effect === 'none'
    ? { ...forecast, ...status }
    : { ...forecast, reason: `${forecast.reason}; ${status.reason}` };
}
