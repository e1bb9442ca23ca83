import type { Edge, ObjectRef } from '@kascade/api';
import type { View } from '@kascade/inventory';

const LONG_AGO = new Date(0).toISOString();

/** To a fresh list every object has only just begun to come or go, and would wait for its burst to settle. */
export const settled = (view: View): View =>
  view.facts.burst ? { ...view, facts: { ...view.facts, burst: { joined: LONG_AGO, latest: LONG_AGO } } } : view;

/** A neighbour whose own step comes first, and ends the wait. */
function isAhead(edge: Edge): boolean {
  switch (edge.type) {
    case 'behind':
      return edge.state !== 'scheduled';
    case 'depends-on':
      return edge.found === 'source' && !edge.ring;
    case 'needed-by':
      return edge.state === 'leaving' && !edge.ring;
    default:
      return false;
  }
}

/** An object when its turn has come, and one of those that it waits for until then. */
export function inItsTurn(given: View): { view: View; after?: ObjectRef } {
  const view = settled(given);
  const { edges = [] } = view.facts;
  const after = edges.find(isAhead)?.object;
  if (!after) return { view };
  return { view: { ...view, facts: { ...view.facts, edges: edges.filter((edge) => !isAhead(edge)) } }, after };
}
