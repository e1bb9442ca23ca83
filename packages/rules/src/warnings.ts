import type { Configuration } from '@kascade/api';
import { operatorStatements } from './layers.ts';
import { isOrdered } from './order/depends-on.ts';

/** Under `naming: same`, and under an entry's own, a tenant chooses the copy's namespace and name, and so what an adoption would take. */
function adoptionWarnings({ set }: Configuration, onKcp: boolean): string[] {
  const naming = set?.spec.naming ?? (onKcp ? 'isolated' : 'same');
  const tenantsChoose = naming === 'same' || set?.spec.resources.some((resource) => resource.naming);
  if (!set || !tenantsChoose || set.spec.locked?.includes('Adopt')) return [];
  return [
    "a tenant's annotation Adopt=always can take over any object of these kinds on the service cluster: set locked: [Adopt]",
  ];
}

/** What the sets' surroundings tell. */
export interface Circumstances {
  onKcp: boolean;
  /** Some source of that set has an annotation for the order. */
  asksForOrder?(set: string): boolean;
}

function orderWarnings(configuration: Configuration, circumstances: Circumstances): string[] {
  if (!configuration.set || isOrdered(configuration) || !circumstances.asksForOrder?.(configuration.set.name))
    return [];
  return ['depends-on, sync-wave and PruneLast on its sources are ignored: set garbageCollect.order to dependency'];
}

/** What is deprecated, unreadable or unsafe in the operator's own layers. */
export const configurationWarnings = (configuration: Configuration, circumstances: Circumstances): string[] => [
  ...operatorStatements(configuration).flatMap(({ warnings }) => warnings.map(({ message }) => message)),
  ...adoptionWarnings(configuration, circumstances.onKcp),
  ...orderWarnings(configuration, circumstances),
];
