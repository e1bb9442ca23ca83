import { kindKey, type Relation, type RelationRef } from '@kascade/api';
import { isFields, type KubeObject } from '@kascade/kube';
import type { Mapped, RelatedMapping } from '@kascade/mapping';
import type { SetEntry } from '../catalog.ts';
import { type Content, contentOf } from './content.ts';
import { clipped } from './depth.ts';
import { forExpressions } from './mapped.ts';
import type { Projection } from './projection.ts';

/** An entry of `related`, compiled. */
export interface RelatedEntry {
  relation: Relation;
  mapping: RelatedMapping;
}

export function entryAt(set: SetEntry | undefined, ref: RelationRef | undefined): RelatedEntry | undefined {
  const resource = ref && set?.spec.resources[ref.resource];
  if (!ref || !resource) return undefined;
  const [relation, mapping] = [resource.related?.[ref.related], set?.mappings.get(resource)?.related[ref.related]];
  return relation && mapping && { relation, mapping };
}

/** An entry of `origin: source` gives content as an entry of `resources` does. Its primaries give the place. */
export function asProjection({ relation, mapping }: RelatedEntry): Pick<Projection, 'mapping' | 'resource'> {
  return {
    resource: { copyAs: relation.copyAs, mutation: relation.mutation, syncStatus: relation.syncStatus },
    mapping: {
      copyKind: mapping.copyKind,
      contentReadsCopy: mapping.contentReadsCopy,
      markWritten: mapping.markWritten,
      content: ({ source, copy }) => mapping.content(source, copy),
      status: ({ source, copy }) => mapping.status(source, copy),
      place: ({ defaultPlace }) => ({ outcome: 'mapped', value: defaultPlace }),
    },
  };
}

const inputsOf = ({ relation, mapping }: RelatedEntry, original: KubeObject, copy: KubeObject | undefined) =>
  [forExpressions(relation, original), copy && forExpressions(mapping.copyKind, copy)] as const;

/** What is sent back of an original. Undefined where that is the original as it is. */
export function returnedContent(
  entry: RelatedEntry,
  original: KubeObject,
  returned?: KubeObject,
): Mapped<Content> | undefined {
  const { relation, mapping } = entry;
  if (!relation.copyAs && !relation.mutation?.spec?.length) return undefined;
  const mutated = mapping.content(...inputsOf(entry, original, returned));
  if (mutated.outcome === 'failed') return mutated;
  return { outcome: 'mapped', value: contentOf(kindKey(mapping.copyKind), clipped(mutated.value) as KubeObject) };
}

/** The status that goes along with an original, in either direction. Undefined unless its entry has `syncStatus`. */
export function relatedStatus(
  entry: RelatedEntry,
  original: KubeObject,
  copy?: KubeObject,
): Mapped<unknown> | undefined {
  if (!entry.relation.syncStatus) return undefined;
  // Steps that read the status have nothing to read until the original's controller has come by.
  if (!isFields(original.status) || Object.keys(original.status).length === 0)
    return { outcome: 'mapped', value: undefined };
  return entry.mapping.status(...inputsOf(entry, original, copy));
}
