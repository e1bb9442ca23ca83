import type { Resource } from './copy-set.ts';
import { digest } from './digest.ts';
import type { KindRef } from './object-ref.ts';

/**
 * All that a copy's content depends on besides its source: the version of the kind, and the settings of the set's entry
 * that shape a copy. Two digests of a source say that its author changed it only if they were taken on the same basis.
 * A new such setting, or a new way of telling what an author wrote, must show here.
 */
export function basisOf(
  { apiVersion }: KindRef,
  resource: Pick<Resource, 'ignoreDifferences' | 'copyAs' | 'mutation'> | undefined,
): string {
  const steps = resource?.mutation?.spec;
  const settings = {
    ignoreDifferences: resource?.ignoreDifferences,
    copyAs: resource?.copyAs,
    mutation: steps?.length ? steps : undefined,
  };
  return Object.values(settings).some(Boolean) ? `${apiVersion} ${digest(settings, 8)}` : apiVersion;
}
