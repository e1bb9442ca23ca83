import { objectKey } from '@kascade/api';
import { type Inventory, type View, viewOf } from '@kascade/inventory';
import { type Forecast, Forecaster, suppose } from './forecast.ts';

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
