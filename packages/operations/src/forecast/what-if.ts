import { objectKey } from '@kascade/api';
import type { Snapshot, Supposition, View } from '@kascade/inventory';
import { edgesOf } from '@kascade/rules';
import { type Forecast, Forecaster } from './forecast.ts';

/** That a view's copy is gone, or retained. */
export function copyAs({ facts: { object, copy } }: View, fate: 'gone' | 'retained'): Supposition {
  return { object, copy: fate === 'gone' ? null : copy && { ...copy, marks: { ...copy.marks, state: 'retained' } } };
}

/** Forecasts the views, then what follows for their neighbours once copies are deleted or retained. By object key. */
export function forecastWithRelated(snapshot: Snapshot, views: View[]): Map<string, Forecast> {
  const forecaster = new Forecaster();
  const forecasts = new Map(views.map((view) => [objectKey(view.facts.object), forecaster.forecast(view)]));
  const effectOn = ({ facts }: View) => forecasts.get(objectKey(facts.object))?.effect ?? 'none';

  const ending = views.filter((view) => ['delete', 'retain'].includes(effectOn(view)));
  if (ending.length === 0) return forecasts;
  const after = snapshot.suppose(ending.map((view) => copyAs(view, effectOn(view) === 'delete' ? 'gone' : 'retained')));
  const related = ending.flatMap(({ facts }) => snapshot.relatedTo(facts.object));
  const containers = views.flatMap(({ facts }) => (edgesOf(facts, 'contains').length > 0 ? facts : []));

  for (const [key, { object }] of new Map([...related, ...containers].map((it) => [objectKey(it.object), it]))) {
    const view = after.view(object);
    const later = view && effectOn(view) === 'none' && forecaster.forecast(view);
    if (later && later.effect !== 'none') forecasts.set(key, later);
  }
  return forecasts;
}
