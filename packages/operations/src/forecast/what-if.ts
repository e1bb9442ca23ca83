import { kindKey, objectKey } from '@kascade/api';
import { type Inventory, type View, viewOf } from '@kascade/inventory';
import type { About } from '../names/about.ts';
import { type Forecast, Forecaster } from './forecast.ts';

/** Makes the inventory show a copy as gone or as retained, so that what follows for related objects can be asked. */
export function suppose(inventory: Inventory, { object }: About, fate: 'gone' | 'retained'): void {
  const shelf = inventory.shelves.get(kindKey(object));
  const copy = inventory.find(object)?.copy;
  if (!shelf || !copy) return;
  const kept = { copy: { ...copy, marks: { ...copy.marks, state: 'retained' as const } }, of: object };
  inventory.putServiceObject(shelf, copy.place, fate === 'gone' ? undefined : kept);
}

/**
 * Forecasts the views, then what follows for related objects once the copies of their primaries are deleted or
 * retained. It changes the inventory. By object key.
 */
export function forecastWithRelated(inventory: Inventory, views: View[]): Map<string, Forecast> {
  const forecaster = new Forecaster();
  const forecasts = new Map(views.map((view) => [objectKey(view.facts.object), forecaster.forecast(view)]));

  const related = [...forecasts.values()].flatMap((forecast) => {
    const pair = inventory.find(forecast.object);
    if (!pair?.primary || (forecast.effect !== 'delete' && forecast.effect !== 'retain')) return [];
    const objects = inventory.relations.relatedOf(pair);
    suppose(inventory, forecast, forecast.effect === 'delete' ? 'gone' : 'retained');
    return objects;
  });
  for (const [key, object] of new Map(related.map((it) => [objectKey(it), it]))) {
    const view = (forecasts.get(key)?.effect ?? 'none') === 'none' && viewOf(inventory, object);
    const later = view && forecaster.forecast(view);
    if (later && later.effect !== 'none') forecasts.set(key, later);
  }
  return forecasts;
}
