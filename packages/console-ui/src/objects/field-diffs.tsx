import type { FieldDiff, ObjectDiff } from '@kascade/operations';
import { useFirst } from '../ui/show-more.tsx';
import './field-diffs.css';

function Field({ field: { pointer, copy, source, masked } }: { field: FieldDiff }) {
  const shown = (value: string) => (masked ? <i>hidden</i> : value);
  return (
    <li className="card-row diff-field">
      <code>{pointer}</code>
      {copy !== undefined && <del data-tone="danger">{shown(copy)}</del>}
      {source !== undefined && <ins data-tone="good">{shown(source)}</ins>}
    </li>
  );
}

export function FieldDiffs({ fields }: Pick<ObjectDiff, 'fields'>) {
  const { shown, more } = useFirst(fields, 4);
  return (
    <>
      <ul>
        {shown.map((field) => (
          <Field key={field.pointer} field={field} />
        ))}
      </ul>
      {more}
    </>
  );
}
