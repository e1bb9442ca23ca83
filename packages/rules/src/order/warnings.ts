import { type Configuration, type Facts, formatObject, type Warning } from '@kascade/api';
import { edgesOf, type Subject } from '../case.ts';
import { isContainer } from '../graph/containers.ts';
import { isOrdered } from './depends-on.ts';
import { parseWave, prunesLast } from './rank.ts';

/** Its author has asked for an order. */
export const asksForOrder = (subject: Subject): boolean => subject.source?.order !== undefined || prunesLast(subject);

/** What a source's annotations ask of the order in vain. */
export function orderWarnings(facts: Facts, configuration: Configuration): Warning[] {
  const order = facts.source?.order;
  if (!order || !isOrdered(configuration)) return [];
  const ignored = edgesOf(facts, 'depends-on').filter(({ found }) => found === 'outside');
  return [
    order.wave !== undefined &&
      parseWave(order.wave) === undefined &&
      'its sync-wave is no whole number, and counts as 0',
    order.dependsOn &&
      isContainer(facts.object) &&
      `a ${facts.object.kind} comes first and goes last, so its depends-on is ignored`,
    ...ignored.map(({ object }) => `${formatObject(object)} is not of its set and tenant, so it is not waited for`),
  ].flatMap((message) => (message ? { reason: 'OrderIgnored', message } : []));
}
