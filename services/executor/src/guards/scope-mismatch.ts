import type { Client, Target } from '@kascade/kube';
import { StepError } from '../execution.ts';

/**
 * Where a kind is namespaced on one side only, an object's place means nothing on the other. A server would drop the
 * namespace from a new object, which then would be nobody's copy.
 */
export async function assertScopeFits(
  client: Client,
  target: Target,
  side: 'source' | 'service cluster',
): Promise<void> {
  if (await client.fitsScope(target)) return;
  const scope = target.namespace ? 'cluster-scoped' : 'namespaced';
  throw new StepError('ScopeMismatch', { kind: target.kind, scope, side });
}
