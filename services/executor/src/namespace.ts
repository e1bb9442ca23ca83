import { type Facts, markKeys, type Place, tenantKeys } from '@kascade/api';
import type { Manifest } from '@kascade/kube';
import { sharedOriginOf } from '@kascade/rules';

const LABEL_VALUE = /^[a-z0-9]([\w.-]{0,61}[a-z0-9])?$/i;

/** The Namespace to make for a copy, which says whose copies it is for. */
export function namespaceFor(
  { object, workspacePath }: Pick<Facts, 'object' | 'workspacePath'>,
  place: Place,
): Manifest {
  const { namespace, workspace } = sharedOriginOf(object, place);
  const path = workspace && workspacePath;
  const wanted = {
    [markKeys.holdsCopiesLabel]: 'true',
    [tenantKeys.namespace]: namespace,
    [tenantKeys.workspace]: workspace,
    // A label takes no colon, and a workspace's name no dot.
    [tenantKeys.workspacePath]: path?.replaceAll(':', '.'),
  };
  const labels = Object.fromEntries(
    Object.entries(wanted).flatMap(([key, value = '']) => (LABEL_VALUE.test(value) ? [[key, value]] : [])),
  );
  const annotations = path ? { [tenantKeys.workspacePath]: path } : undefined;
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name: place.namespace, labels, annotations } };
}
