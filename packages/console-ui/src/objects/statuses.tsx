import type { ObjectStatus } from '@kascade/operations';
import { Badge } from '../ui/badge.tsx';
import type { Tone } from '../ui/tone.ts';
import { capitalized } from '../ui/words.ts';

/** In the order in which they are listed. */
export const statuses: Record<ObjectStatus, { tone: Tone; meaning: string }> = {
  synced: { tone: 'good', meaning: 'The copy matches its source' },
  pending: { tone: 'info', meaning: 'The copy is to be made or updated' },
  deleting: { tone: 'info', meaning: 'The copy is on its way out' },
  scheduled: { tone: 'info', meaning: 'The copy goes when its grace period ends' },
  held: { tone: 'warning', meaning: 'A step waits for approval' },
  stray: { tone: 'warning', meaning: 'No source wants the copy, and nobody has requested its prune' },
  failing: { tone: 'danger', meaning: 'The agent cannot bring the copy into line' },
  retained: { tone: 'neutral', meaning: 'The copy stays on purpose' },
  hidden: { tone: 'neutral', meaning: 'The source cannot be seen' },
};

export const statusNames = Object.keys(statuses) as ObjectStatus[];

export function StatusBadge({ status }: { status: ObjectStatus }) {
  const { tone, meaning } = statuses[status];
  return (
    <Badge tone={tone} title={meaning}>
      {capitalized(status)}
    </Badge>
  );
}
