import { z } from 'zod';

export const KindRef = z.object({ apiVersion: z.string(), kind: z.string() });
export type KindRef = z.infer<typeof KindRef>;

/** An object as the source names it. `workspace` is empty outside kcp, and `namespace` for a cluster-scoped kind. */
export const ObjectRef = KindRef.extend({ workspace: z.string(), namespace: z.string(), name: z.string() });
export type ObjectRef = z.infer<typeof ObjectRef>;

/** Where an object is on the service cluster. It has a kind only where that is not its source's, under `copyAs`. */
export const Place = z.object({ namespace: z.string(), name: z.string(), as: KindRef.optional() });
export type Place = z.infer<typeof Place>;

/** The object on the service cluster that is at a place, for a source of this kind. */
export function addressOf(source: KindRef, { namespace, name, as = source }: Place) {
  return { apiVersion: as.apiVersion, kind: as.kind, namespace, name };
}

export const groupOf = (apiVersion: string): string => apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));

/** A kind's identity, which leaves out the version: `Job.batch`, `Secret`. */
export function kindKey({ apiVersion, kind }: KindRef): string {
  const group = groupOf(apiVersion);
  return group ? `${kind}.${group}` : kind;
}

/** Joined, since V8 keeps the result of a template as a tree of its parts, which takes three times the heap. */
export const objectKey = (object: ObjectRef): string =>
  [kindKey(object), object.workspace, object.namespace, object.name].join('/');

export const formatPlace = ({ namespace, name }: Place): string => (namespace ? `${namespace}/${name}` : name);

/** For people: `Job team-a/backup`, with ` in WORKSPACE` on kcp. */
export const formatObject = (object: ObjectRef): string =>
  `${object.kind} ${formatPlace(object)}${object.workspace ? ` in ${object.workspace}` : ''}`;

/** A kind, as users write it. */
export const kindFields = {
  apiVersion: z
    .string()
    .max(253)
    .regex(/^([a-z0-9][a-z0-9.-]*\/)?[a-z][a-z0-9-]*$/, 'write a version or group/version, such as v1 or batch/v1'),
  kind: z
    .string()
    .max(63)
    .regex(/^[A-Za-z][A-Za-z0-9-]*$/, 'write a kind, such as Job'),
};
