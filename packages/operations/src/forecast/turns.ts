import type { Edge, ObjectRef } from '@kascade/api';
import type { View } from '@kascade/inventory';
import { assess } from '@kascade/rules';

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

interface Turn {
  view: View;
  after?: ObjectRef;
}

function past(view: View, isAwaited: (edge: Edge) => boolean): Turn {
  const { edges = [] } = view.facts;
  const after = edges.find(isAwaited)?.object;
  if (!after) return { view };
  return { view: { ...view, facts: { ...view.facts, edges: edges.filter((edge) => !isAwaited(edge)) } }, after };
}

const isContent = (edge: Edge) => edge.type === 'contains';

const awaitsContents = ({ facts, configuration }: View) =>
  facts.edges?.some(isContent) && assess(facts, configuration).code === 'awaits-contents';

/** An object when its turn has come, and one of those that it waits for until then. */
export function inItsTurn(given: View): Turn {
  const turn = past(settled(given), isAhead);
  return awaitsContents(turn.view) ? past(turn.view, isContent) : turn;
}
