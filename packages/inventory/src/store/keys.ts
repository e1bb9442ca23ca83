import { type KindRef, kindKey, type ObjectRef, objectKey, type Place } from '@kascade/api';
import { spaceOf } from './state.ts';

/** Stands for a selector, which may match any name. No object can be called this. */
const ANY_NAME = '/';

type Space = Pick<ObjectRef, 'workspace' | 'namespace'>;

/** The keys of the index. A pair is entered under each thing that it points at, so that the way back is one look-up. */
export const keys = {
  /** A primary, under what it uses or asks for: by the source's name for that. */
  refersTo: (kind: string, space: Space, name = ANY_NAME) => `refers ${kind} ${spaceOf(space)} ${name}`,
  /** A primary that has only its release left, likewise. */
  mayAwait: (kind: string, space: Space, name = ANY_NAME) => `awaits ${kind} ${spaceOf(space)} ${name}`,
  /** A primary, under what it asks for: by the service cluster's kind and name for that. */
  asksFor: (kind: string, namespace: string, name = ANY_NAME) => `asks ${kind} ${namespace} ${name}`,
  /** A primary, under a namespace of the service cluster in which a rewrite names what it finds. */
  rewritesIn: (kind: string, namespace: string) => `rewrites ${kind} ${namespace}`,
  /** A primary that selects namespaces: those of its workspace, or without one those of the service cluster. */
  selectsNamespaces: (workspace = ANY_NAME) => `namespaces ${workspace}`,
  /** A primary that has a mapping, under each place where its copy expects a related object. */
  needs: (kind: string, { namespace, name }: Place) => `needs ${kind} ${namespace} ${name}`,
  /** An object that was sent back, under its primary. */
  sentFor: (primary: ObjectRef) => `sent ${objectKey(primary)}`,
  /** A source without a copy, under the place where that would go. */
  wants: (kind: KindRef, { namespace, name }: Place) => `wants ${kindKey(kind)} ${namespace} ${name}`,
  /** A source, under its controlling owner. */
  controlledBy: (uid: string) => `controlled ${uid}`,
  /** An object, under each that it depends on. */
  dependsOn: (dependency: ObjectRef) => `depends ${objectKey(dependency)}`,
  /** A source that has an annotation for the order, under its set. */
  asksForOrder: (set: string) => `order ${set}`,
  /** A copy that has an owner, under its namespace and under ''. */
  ownedIn: (namespace: string) => `owned ${namespace}`,
  /** A claimed source that has the finalizer, under its workspace, while that is being unbound. */
  claimedIn: (workspace: string) => `claimed ${workspace}`,
};

/** The keys that an object is pointed at by: with its name, and by a selector. */
export const keysFor = (key: typeof keys.refersTo, object: ObjectRef): string[] => [
  key(kindKey(object), object, object.name),
  key(kindKey(object), object),
];
