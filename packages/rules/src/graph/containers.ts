import { type Facts, type KindRef, kindKey, type ObjectRef } from '@kascade/api';
import { edgesOf } from '../case.ts';

export const NAMESPACE = 'Namespace';
export const DEFINITION = 'CustomResourceDefinition.apiextensions.k8s.io';

/** Deleting one of these takes everything in it along. */
export const isContainer = (kind: KindRef): boolean => [NAMESPACE, DEFINITION].includes(kindKey(kind));

/** Deleting a container's source deletes this object's source too. */
export const goesTogether = (container: ObjectRef, content: ObjectRef): boolean =>
  container.workspace === content.workspace &&
  (kindKey(container) === DEFINITION || container.name === content.namespace);

/** A container is deleted only once it is empty, so approving its deletion is a request to prune the strays in it. */
export const isInApprovedContainer = (facts: Facts): boolean =>
  edgesOf(facts, 'within').some(({ code }) => code === 'deletion');
