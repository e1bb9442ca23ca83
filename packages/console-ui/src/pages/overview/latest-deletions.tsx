import { ObjectLink, placeOf } from '../../objects/object-link.tsx';
import type { ReportOf } from '../../server/request.ts';
import { useFirst } from '../../ui/show-more.tsx';
import { Age } from '../../ui/time.tsx';

/** The way to the timelines of objects that no list has any more. */
export function LatestDeletions({ deletions }: { deletions: ReportOf<'deletions'>['latest'] }) {
  const { shown, more } = useFirst(deletions, 5);
  if (deletions.length === 0) return null;
  return (
    <div>
      <ul className="latest-deletions" aria-label="Latest deletions">
        {shown.map((deletion) => (
          <li key={deletion.id}>
            <span>
              <ObjectLink object={deletion.object} />{' '}
              <span className="muted">{placeOf(deletion) && `in ${placeOf(deletion)}`}</span>
            </span>
            <span className="muted small">
              deleted <Age since={deletion.at} /> ago
            </span>
          </li>
        ))}
      </ul>
      {more}
    </div>
  );
}
