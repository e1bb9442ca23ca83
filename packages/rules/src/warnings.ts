import type { Configuration } from '@kascade/api';
import { operatorStatements } from './layers.ts';

/** Under `naming: same` a tenant chooses the copy's namespace and name, and so what an adoption would take. */
function adoptionWarnings({ set }: Configuration, onKcp: boolean): string[] {
  const naming = set?.spec.naming ?? (onKcp ? 'isolated' : 'same');
  if (!set || naming !== 'same' || set.spec.locked?.includes('Adopt')) return [];
  return [
    "a tenant's annotation Adopt=always can take over any object of these kinds on the service cluster: set locked: [Adopt]",
  ];
}

/** What is deprecated, unreadable or unsafe in the operator's own layers. */
export const configurationWarnings = (configuration: Configuration, { onKcp }: { onKcp: boolean }): string[] => [
  ...operatorStatements(configuration).flatMap(({ warnings }) => warnings.map(({ message }) => message)),
  ...adoptionWarnings(configuration, onKcp),
];
