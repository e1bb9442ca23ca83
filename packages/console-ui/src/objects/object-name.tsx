import type { ObjectRef } from '@kascade/api';
import { printableName } from '../ui/printable.ts';

export type Address = Pick<ObjectRef, 'kind' | 'namespace' | 'name'>;

/** For text that cannot hold markup. */
export const nameOf = ({ kind, name }: Address): string => `${kind} ${printableName(name)}`;

export const fullNameOf = ({ kind, namespace, name }: Address): string =>
  `${kind} ${namespace && `${namespace}/`}${printableName(name)}`;

/** A name that runs from right to left leaves its neighbours where they are. */
export function ObjectName({ object: { kind, name } }: { object: Address }) {
  return (
    <>
      <span className="muted">{kind}</span>{' '}
      <strong>
        <bdi>{printableName(name)}</bdi>
      </strong>
    </>
  );
}

/** Names a copy that its source's name does not lead to. */
export function CopyName({ object, copy }: { object: Address; copy: Address | undefined }) {
  if (!copy || fullNameOf(copy) === fullNameOf(object)) return null;
  return <p className="copy-name muted small">Copied as {fullNameOf(copy)}</p>;
}
