import type { Fate } from '@kascade/operations';
import { Badge } from '../ui/badge.tsx';
import { useFirst } from '../ui/show-more.tsx';
import { capitalized } from '../ui/words.ts';
import { ObjectLink } from './object-link.tsx';
import { CopyName, ObjectName } from './object-name.tsx';
import './fate-tree.css';

/** `home` is the namespace that goes without saying. */
function Node({ fate, home }: { fate: Fate; home?: string }) {
  const { namespace, object, relation, goes, because } = fate;
  return (
    <div className="fate-node" data-tone={goes ? 'danger' : 'good'}>
      {object ? (
        <ObjectLink object={object} />
      ) : (
        <span>
          <ObjectName object={fate} />
          {home !== undefined && namespace && namespace !== home && <span className="muted"> in {namespace}</span>}
        </span>
      )}
      <Badge tone={goes ? 'danger' : 'good'}>{goes ? 'Goes' : 'Stays'}</Badge>
      {object && <CopyName object={object} copy={fate} />}
      <small className="muted" data-obvious={relation === 'dependent' && !because ? '' : undefined}>
        {capitalized(relation)}
        {because && `: ${because}`}
      </small>
    </div>
  );
}

/** The objects that hang on another, and those on them. */
export function Branches({ of: { kind, namespace, name, branches: fates } }: { of: Fate }) {
  const { shown, more } = useFirst(fates, 12);
  if (fates.length === 0) return null;
  return (
    <ul className="fate-branches">
      {shown.map((fate) => (
        <li key={`${fate.relation} ${fate.kind} ${fate.namespace} ${fate.name}`}>
          <Node fate={fate} home={kind === 'Namespace' ? name : namespace} />
          <Branches of={fate} />
        </li>
      ))}
      {more && <li>{more}</li>}
    </ul>
  );
}

/** A picture that runs from left to right where there is room. */
export function FateTree({ root }: { root: Fate }) {
  return (
    <div className="fate-tree">
      <Node fate={root} />
      <Branches of={root} />
    </div>
  );
}
