import type { Fate } from '@kascade/operations';
import { Branches } from '../objects/fate-tree.tsx';
import { placeOf } from '../objects/object-link.tsx';
import { CopyName, ObjectName } from '../objects/object-name.tsx';
import type { ReportOf } from '../server/request.ts';
import { Notice, Warnings } from '../ui/notice.tsx';
import { useFirst } from '../ui/show-more.tsx';
import { capitalized, counted, number } from '../ui/words.ts';
import { LeftAlone } from './left-alone.tsx';

type Proposed = ReportOf<'proposeAnswer'>;

const flatten = (fate: Fate): Fate[] => [fate, ...fate.branches.flatMap(flatten)];

/** Counts all that would be deleted, by kind, however long the list below is. */
function Toll({ items }: Pick<Proposed, 'items'>) {
  const going = items.flatMap(({ fate }) => (fate ? flatten(fate) : [])).filter(({ goes }) => goes);
  // Several of the items can share a related object or a dependent.
  const distinct = new Map(going.map(({ kind, namespace, name }) => [`${kind} ${namespace} ${name}`, kind]));
  const counts = new Map<string, number>();
  for (const kind of distinct.values()) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  if (distinct.size === 0) return null;
  const objects = counted(distinct.size, 'object');
  const atOnce = items.some(({ fate, afterGracePeriod }) => fate && !afterGracePeriod);
  const title = `This deletes ${objects}${atOnce ? ', and cannot be undone' : ' once the grace period is over'}`;
  return (
    <Notice tone={atOnce ? 'danger' : 'warning'} title={title}>
      {[...counts].map(([kind, count]) => `${kind}\u00a0×\u00a0${number(count)}`).join(', ')}
    </Notice>
  );
}

export function Proposal({ proposal: { items, leftAlone, warnings } }: { proposal: Proposed }) {
  const { shown, more } = useFirst(items, 50);
  return (
    <>
      <Toll items={items} />
      <Warnings warnings={warnings} />
      <LeftAlone objects={leftAlone} />
      <ul className="stack" aria-label="Objects">
        {shown.map((item) => (
          <li key={JSON.stringify(item.object)}>
            <ObjectName object={item.object} /> <span className="muted">{placeOf(item) && `in ${placeOf(item)}`}</span>
            <CopyName object={item.object} copy={item.fate} />
            <p className="muted small">{capitalized(item.reason)}</p>
            {item.fate && <Branches of={item.fate} />}
          </li>
        ))}
      </ul>
      {more}
    </>
  );
}
