import { formatPlace } from '@kascade/api';
import type { Retention } from '@kascade/operations';
import { line, shortName } from './layout.ts';

export function renderRetention({ object, copy, set = 'SET', releasePending, suspended }: Retention): string {
  const when = suspended ? 'once the set is resumed' : 'next';
  return [
    `Retained ${line(formatPlace(copy))}, the copy of ${shortName(object)}. It is no longer updated or pruned.`,
    ...(releasePending ? [`The agent releases the source ${when}.`] : []),
    `To link it to a source again: kascade sync ${line(set)} --adopt --kind ${object.kind} --name ${line(object.name)}${object.namespace && ` -n ${line(object.namespace)}`}`,
  ].join('\n');
}
