import { type Edge, kindKey } from '@kascade/api';

/** Lets neighbours that are alike share one edge, so that an Observation stays small however many there are. */
export function grouped<Kind extends Edge>(edges: Kind[]): Kind[] {
  if (edges.length < 2) return edges;
  const groups = new Map<string, Kind>();
  for (const edge of edges) {
    const likeness = JSON.stringify({ ...edge, object: kindKey(edge.object), sourceUid: undefined });
    const first = groups.get(likeness);
    if (first) first.count = (first.count ?? 1) + 1;
    else groups.set(likeness, edge);
  }
  return [...groups.values()];
}
