import type { InboxItem } from '@kascade/operations';
import { AnswerButton } from '../../answers/answer-provider.tsx';
import { ObjectLink } from '../../objects/object-link.tsx';
import { nameOf } from '../../objects/object-name.tsx';
import { WaitBadge, WaitTime } from '../../objects/wait.tsx';
import { Card } from '../../ui/card.tsx';
import { Checkbox } from '../../ui/fields.tsx';
import { useFirst } from '../../ui/show-more.tsx';
import { capitalized, number } from '../../ui/words.ts';
import type { Selection } from './use-selection.ts';

interface Selectable {
  items: InboxItem[];
  /** Absent in a read-only console. */
  selection: Selection | undefined;
}

function SelectBox({ label, items, selection }: Selectable & { label: string }) {
  return (
    selection && (
      <Checkbox label={label} checked={selection.stateOf(items)} onChange={(on) => selection.set(items, on)} />
    )
  );
}

function Row({ item, selection }: { item: InboxItem } & Pick<Selectable, 'selection'>) {
  const { object, set, reason, answers } = item;
  const where = [object.workspace && object.namespace, set && `set ${set}`].filter(Boolean).join(', ');
  return (
    <li className="card-row inbox-row">
      <SelectBox label={`Select ${nameOf(object)}`} items={[item]} selection={selection} />
      <div className="inbox-what">
        <ObjectLink object={object} />
        <p className="muted small">
          {capitalized(reason)} · {where}
        </p>
      </div>
      <div className="inbox-wait">
        <WaitBadge item={item} />
        <WaitTime item={item} />
      </div>
      <div className="inbox-answers cluster">
        {answers.map((answer) => (
          <AnswerButton key={answer} small answer={answer} objects={[object]} />
        ))}
      </div>
    </li>
  );
}

export function TenantCard({ tenant, items, selection }: Selectable & { tenant: string }) {
  const { shown, more } = useFirst(items, 8);
  const counts = (['held', 'scheduled'] as const).flatMap((status) => {
    const count = items.filter((item) => item.status === status).length;
    return count > 0 ? `${number(count)} ${status}` : [];
  });
  return (
    <Card
      title={tenant}
      before={<SelectBox label={`Select all of ${tenant}`} items={items} selection={selection} />}
      aside={<span className="muted small">{counts.join(', ')}</span>}
      flush
    >
      <ul>
        {shown.map((item) => (
          <Row key={item.id} item={item} selection={selection} />
        ))}
      </ul>
      {more}
    </Card>
  );
}
