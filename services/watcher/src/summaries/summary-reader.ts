import { parseShardSummary, type SetSummary, SUMMARY_ANNOTATION } from '@kascade/api';
import { type Mask, parseMask } from '../shards/mask.ts';
import type { Peer } from '../shards/roster.ts';

/** A set that has had no turn for this long is gone. */
const FORGET_MS = 10 * 60_000;

/** What another replica has said of the shards that it serves now. */
export interface Heard {
  shards: Mask;
  oldestDeletionAt: number | undefined;
  /** By name, each with the time at which it was seen. */
  sets: Map<string, SetSummary & { seenAt: number }>;
}

function heardFrom({ annotations, seenAt }: Peer, earlier: Heard | undefined): Heard | undefined {
  const summary = parseShardSummary(annotations[SUMMARY_ANNOTATION] ?? '');
  if (!summary) return undefined;
  const shards = parseMask(summary.shards);
  const kept = summary.partial && earlier?.shards === shards ? [...earlier.sets] : [];
  const sets = new Map(kept.filter(([, set]) => seenAt - set.seenAt < FORGET_MS));
  for (const set of summary.sets) sets.set(set.set, { ...set, seenAt });
  return { shards, oldestDeletionAt: summary.oldestDeletionAt, sets };
}

/** Reads the peers' summaries, and puts together those that come in parts. */
export class SummaryReader {
  #known = new Map<string, { peer: Peer; heard: Heard | undefined }>();

  /** Leaves out those that serve nothing. */
  read(peers: Peer[]): Heard[] {
    this.#known = new Map(
      peers.map((peer) => {
        const known = this.#known.get(peer.name);
        return [peer.name, known?.peer === peer ? known : { peer, heard: heardFrom(peer, known?.heard) }];
      }),
    );
    return [...this.#known.values()].flatMap(({ heard }) => (heard?.shards ? heard : []));
  }
}
