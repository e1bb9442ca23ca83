import type { About } from '@kascade/operations';
import { Link } from 'react-router';
import { addressOfObject } from './addresses.ts';
import { ObjectName } from './object-name.tsx';
import './object-link.css';

/** Where an object is on the source: its workspace on kcp, and its namespace. */
export const placeOf = ({ object, workspacePath }: About): string =>
  [workspacePath ?? object.workspace, object.namespace].filter(Boolean).join(' / ');

export function ObjectLink({ object }: Pick<About, 'object'>) {
  return (
    <Link className="object-link" to={addressOfObject(object)}>
      <ObjectName object={object} />
    </Link>
  );
}

/** For a list that mixes tenants. */
export function PlacedObjectLink({ about }: { about: About }) {
  return (
    <>
      <ObjectLink object={about.object} />
      <div className="muted small">{placeOf(about)}</div>
    </>
  );
}
