import { kindKey, sameJson } from '@kascade/api';
import type { Fields } from '@kascade/kube';
import { desiredContent } from './desired.ts';
import { fieldsOf } from './field-record.ts';
import type { Pairing } from './left-to-copy.ts';
import { counterpartValue, itemsAt } from './paths.ts';
import { writersOf } from './writers.ts';

/** A Pod's resources change only through `/resize`. This is the spec to send there, if the source is ahead in that. */
export function pendingResize(pairing: Pairing): Fields | undefined {
  const { kind, source, copy } = pairing;
  if (kindKey(kind) !== 'Pod' || !writersOf(source).some(({ subresource }) => subresource === 'resize'))
    return undefined;

  const content = desiredContent(pairing);
  const resourcesOf = (list: string) =>
    itemsAt(content, ['spec', list]).map(({ name, resources }) => ({ name, resources }));
  const spec = { containers: resourcesOf('containers'), initContainers: resourcesOf('initContainers') };
  const isBehind = fieldsOf(spec).some(
    ({ path, value }) => typeof value === 'string' && !sameJson(value, counterpartValue(spec, path, copy.spec)),
  );
  return isBehind ? spec : undefined;
}
