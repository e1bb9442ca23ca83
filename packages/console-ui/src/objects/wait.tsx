import type { InboxItem } from '@kascade/operations';
import { Badge } from '../ui/badge.tsx';
import { Age, TimeLeft } from '../ui/time.tsx';

export function WaitBadge({ item }: { item: InboxItem }) {
  if (item.status === 'scheduled') return <Badge tone="info">Scheduled</Badge>;
  return item.approved ? (
    <Badge tone="good">Approved {item.step}</Badge>
  ) : (
    <Badge tone="warning">Held {item.step}</Badge>
  );
}

/** A hold's age, or the time that a scheduled copy has left. */
export function WaitTime({ item: { status, at } }: { item: InboxItem }) {
  if (!at) return null;
  return (
    <span className="muted small">
      {status === 'held' ? (
        <>
          for <Age since={at} />
        </>
      ) : (
        <>
          goes <TimeLeft until={at} />
        </>
      )}
    </span>
  );
}
