import { type Copy, objectKey } from '@kascade/api';
import type { Snapshot, Supposition, View } from '@kascade/inventory';
import { edgesOf } from '@kascade/rules';
import { type Forecast, Forecaster } from './forecast.ts';

/** That a view's copy is as a forecast leaves it, if that is gone, retained or newly scheduled. */
export function copyAfter(
  { facts }: View,
  { effect, goesAt, propagation = 'background' }: Pick<Forecast, 'effect' | 'goesAt' | 'propagation'>,
): Supposition[] {
  const { object, source, copy, now = '' } = facts;
  if (!copy) return [];
  const marked = (marks: Partial<Copy['marks']>) => [{ object, copy: { ...copy, marks: { ...copy.marks, ...marks } } }];
  if (effect === 'delete') return [{ object, copy: null }];
  if (effect === 'retain') return marked({ state: 'retained', schedule: undefined });
  if (effect !== 'schedule' || copy.marks.schedule) return [];
  const order = { step: 'prune', cause: 'source-deleted', uid: copy.uid, sourceUid: source?.uid } as const;
  return marked({ state: 'scheduled', schedule: { ...order, at: goesAt ?? now, since: now, propagation } });
}

const outlastsOthers = ({ facts }: View) => edgesOf(facts, 'contains').length + edgesOf(facts, 'needed-by').length > 0;

/** Forecasts the views, then round by round what follows for their neighbours once copies have gone. By object key. */
export function forecastWithRelated(snapshot: Snapshot, views: View[]): Map<string, Forecast> {
  const forecaster = new Forecaster();
  const forecasts = new Map<string, Forecast>();
  const requests = new Map(views.map(({ facts }) => [objectKey(facts.object), facts.request]));
  const outlasting = views.filter(outlastsOthers).map(({ facts }) => facts);
  const supposed: Supposition[] = [];

  for (let round = views; round.length > 0; ) {
    const ended = round.flatMap((view) => {
      const key = objectKey(view.facts.object);
      const forecast = forecaster.forecast(view);
      if (round === views || forecast.effect !== 'none') forecasts.set(key, forecast);
      return copyAfter(view, forecast);
    });
    if (ended.length === 0) break;
    for (const supposition of ended) supposed.push(supposition);

    const after = snapshot.suppose(supposed);
    const neighbours = [...ended.flatMap(({ object }) => snapshot.relatedTo(object)), ...outlasting];
    round = [...new Map(neighbours.map(({ object }) => [objectKey(object), object]))].flatMap(([key, object]) => {
      const view = (forecasts.get(key)?.effect ?? 'none') === 'none' && after.view(object);
      return view ? { ...view, facts: { ...view.facts, request: requests.get(key) } } : [];
    });
  }
  return forecasts;
}
