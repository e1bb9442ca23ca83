import type { KubeObject, ManagedFields } from '@kascade/kube';
import { filledInPaths } from './filled-in.ts';
import { ownedPaths } from './ownership.ts';
import { overlaps, type Path, valueAt, withoutPaths } from './paths.ts';
import { isControlPlane, isSecondary, isTool, writersOf } from './writers.ts';

/** A StatefulSet's claim has so few fields that a count could mislead. The binder never writes this one. */
const madeClaim = ({ fieldsV1 }: ManagedFields) => valueAt(fieldsV1, ['f:spec', 'f:accessModes']) !== undefined;

/**
 * Kubernetes' own controllers, where they only added to another's object: one is the author of what it made, such as a
 * CronJob's Job. What they are known to fill in does not count for that, or the binder would outweigh a claim's author.
 */
export function controllersOf(kind: string, object: KubeObject): ManagedFields[] {
  const candidates = writersOf(object).filter((entry) => isControlPlane(entry) && !madeClaim(entry));
  if (candidates.length === 0) return [];
  const rest = withoutPaths(object, filledInPaths(kind, object));
  return candidates.filter((entry) => isSecondary(rest, entry));
}

const KINDS_WITH_CA = [
  'MutatingWebhookConfiguration.admissionregistration.k8s.io',
  'ValidatingWebhookConfiguration.admissionregistration.k8s.io',
  'CustomResourceDefinition.apiextensions.k8s.io',
  'APIService.apiregistration.k8s.io',
];

/** Each `caBundle` that a program put into another's object. It vouches for a server on that cluster. */
export function injectedBundlePaths(kind: string, object: KubeObject): Path[] {
  if (!KINDS_WITH_CA.includes(kind)) return [];
  const bundlesOf = (entries: ManagedFields[]) =>
    ownedPaths(object, entries).filter((path) => path.at(-1) === 'caBundle');
  const owners = writersOf(object).filter((entry) => bundlesOf([entry]).length > 0);
  const injectors = owners.filter((entry) => !isTool(entry) && isSecondary(object, entry));
  const written = bundlesOf(owners.filter((entry) => !injectors.includes(entry)));
  return bundlesOf(injectors).filter((path) => !written.some((it) => overlaps(it, path)));
}

/** The fields that a controller was the last to write, also those that it took over from the author. */
export const controllersPaths = (kind: string, object: KubeObject): Path[] => [
  ...ownedPaths(object, controllersOf(kind, object)),
  ...injectedBundlePaths(kind, object),
];
