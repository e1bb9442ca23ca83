import { type Configuration, type Facts, kindKey, type ObjectRef, type Place, type Resource } from '@kascade/api';
import { isMapped } from '@kascade/api/mapping';
import { isFields, type KubeObject } from '@kascade/kube';
import type { Mapped, Mapping, Subject } from '@kascade/mapping';
import { placeOf, selectingResource } from '@kascade/rules';
import type { SetEntry } from '../catalog.ts';
import type { Content } from './content.ts';
import { forExpressions, mappedContentOf } from './mapped.ts';
import { asProjection, entryAt } from './related-projection.ts';

/** A source under the entry that selects it. The watcher, the executor and the commands all ask its mapping from here. */
export interface Projection {
  mapping: Pick<Mapping, 'copyKind' | 'place' | 'content' | 'contentReadsCopy' | 'markWritten' | 'status'>;
  resource: Pick<Resource, 'copyAs' | 'mutation' | 'syncStatus'>;
  configuration: Configuration;
  object: ObjectRef;
  workspacePath: string | undefined;
  source: KubeObject;
  /** Its copy, if that is of the kind that the entry names. */
  copy: KubeObject | undefined;
  /** The scope of that kind. */
  namespaced: boolean;
}

function entryFor(set: SetEntry, facts: Facts): Pick<Projection, 'mapping' | 'resource'> | undefined {
  const related = entryAt(set, facts.mapped?.relation);
  if (related) return asProjection(related);
  const resource = selectingResource(set.spec, facts);
  const mapping = resource && isMapped(resource) ? set.mappings.get(resource) : undefined;
  return resource && mapping && { mapping, resource };
}

/** For objects that were read afresh. Undefined unless the entry that selects the source has a mapping. */
export function projectionOf(
  set: SetEntry | undefined,
  facts: Facts,
  source: KubeObject,
  existing?: KubeObject,
): Projection | undefined {
  const entry = set && entryFor(set, facts);
  if (!entry) return undefined;
  const { mapping, resource } = entry;
  const { object, workspacePath } = facts;
  const isOfKind = facts.copy && kindKey(facts.copy.place.as ?? object) === kindKey(mapping.copyKind);
  const namespaced = (facts.mapped?.place ?? facts.copy?.place ?? object).namespace !== '';
  const copy = isOfKind ? existing : undefined;
  return { mapping, resource, configuration: set.configuration, object, workspacePath, source, copy, namespaced };
}

function subjectOf(projection: Projection): Subject {
  const { mapping, configuration, object, workspacePath = '', source, copy, namespaced } = projection;
  return {
    source: forExpressions(object, source),
    copy: copy && forExpressions(mapping.copyKind, copy),
    workspace: { name: object.workspace, path: workspacePath },
    defaultPlace: placeOf(configuration, object, false, namespaced),
    copyIsNamespaced: namespaced,
  };
}

export const projectedPlace = (projection: Projection): Mapped<Place> =>
  projection.mapping.place(subjectOf(projection));

/** Undefined where the copy holds what the author wrote. */
export function projectedContent(projection: Projection): Mapped<Content> | undefined {
  const { mapping, resource, object, source } = projection;
  if (!resource.copyAs && !resource.mutation?.spec?.length) return undefined;
  const mutated = mapping.content(subjectOf(projection));
  if (mutated.outcome === 'failed') return mutated;
  const marking = mapping.markWritten(mutated.value);
  const marked = marking.outcome === 'mapped' ? marking.value : undefined;
  return {
    outcome: 'mapped',
    value: mappedContentOf(object, source, mapping.copyKind, { object: mutated.value, marked }),
  };
}

const isEmpty = (status: unknown) => !isFields(status) || Object.keys(status).length === 0;

/** Undefined where the status goes back as it is, or not at all. */
export function projectedStatus(projection: Projection): Mapped<unknown> | undefined {
  const { mapping, resource } = projection;
  if (!resource.syncStatus || !resource.mutation?.status?.length || !projection.copy) return undefined;
  const subject = subjectOf(projection);
  const status = mapping.status({ ...subject, copy: subject.copy ?? subject.source });
  // Steps that read the copy's status have nothing to read until its controller has come by.
  const isEarly = status.outcome === 'failed' && status.problem.code === 'Failed' && isEmpty(projection.copy.status);
  if (isEarly || (status.outcome === 'mapped' && isEmpty(status.value))) return { outcome: 'mapped', value: undefined };
  return status;
}
