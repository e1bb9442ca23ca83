import {
  digest,
  finalizerOf,
  inheritanceKeyOf,
  type KindRef,
  kindKey,
  markKeys,
  type PolicyInput,
  ReturnMarks,
  type Source,
  SYNCAGENT_FINALIZER,
  sourceKeys,
} from '@kascade/api';
import type { KubeObject, Metadata } from '@kascade/kube';
import { authoredContentOf } from './authored.ts';
import { contentOf, portableContentOf } from './content.ts';
import { clipped } from './depth.ts';
import { allocationsOf } from './generated.ts';
import { readMark } from './marks.ts';
import { orderOf } from './order.ts';
import { valueAt } from './paths.ts';
import { referencesOf } from './references.ts';
import { statusDigestOf } from './status.ts';

const MAX_SETTING_LENGTH = 1024;

/** An over-long annotation is cut, and made unreadable so that what was cut off holds destructive steps. */
const bounded = (text: string | undefined) =>
  text && text.length > MAX_SETTING_LENGTH
    ? `${Buffer.from(text.slice(0, MAX_SETTING_LENGTH))},Delete=(too long),Replace=(too long),Adopt=(too long)`
    : text;

/** Its keys come in the schema's order, so that the mark that remembers it is the same text each time. */
function policyInputOf({ labels, annotations = {} }: Metadata): PolicyInput {
  return {
    labels,
    propagation: bounded(annotations[sourceKeys.propagation]),
    syncOptions: bounded(annotations[sourceKeys.syncOptions]),
    argoSyncOptions: bounded(annotations[sourceKeys.argoSyncOptions]),
    gracePeriod: bounded(annotations[sourceKeys.gracePeriod]),
  };
}

/** The finalizers on a source that are this agent's to remove. */
export function ownFinalizers(agent: string, { finalizers = [], annotations }: Metadata): string[] {
  const inherited = annotations?.[inheritanceKeyOf(agent)] !== undefined;
  return finalizers.filter((it) => it === finalizerOf(agent) || (inherited && it === SYNCAGENT_FINALIZER));
}

/** Reduces an object on the source side to what policy may know of it. */
export function describeSource(agent: string, kind: KindRef, whole: KubeObject, paths: readonly string[] = []): Source {
  const object = clipped(whole);
  const { metadata } = object;
  const key = kindKey(kind);
  const portable = portableContentOf(key, object);
  const content = contentOf(key, object, portable);
  const authored = authoredContentOf(kind, object, portable);
  const contentDigest = digest(content);
  const source: Source = {
    uid: metadata.uid,
    resourceVersion: metadata.resourceVersion,
    deletedAt: metadata.deletionTimestamp,
    finalizers: metadata.finalizers,
    protected: ownFinalizers(agent, metadata).length > 0,
    digest: contentDigest,
    authored: authored === content ? contentDigest : digest(authored),
    statusDigest: statusDigestOf(object),
    policy: policyInputOf(metadata),
  };
  const order = orderOf(metadata);
  if (order) source.order = order;
  if (paths.length > 0) Object.assign(source, referencesOf(object, paths));
  if (key === 'Service' && allocationsOf(content).some((path) => valueAt(content, path))) source.pinned = true;
  const owner = metadata.ownerReferences?.find(({ controller }) => controller);
  if (owner) source.controlledBy = { apiVersion: owner.apiVersion, kind: owner.kind, name: owner.name, uid: owner.uid };
  const returnedBy = metadata.labels?.[markKeys.returnedByLabel];
  if (returnedBy === agent) source.returned = readMark(ReturnMarks, metadata.annotations?.[markKeys.returnedFor]);
  else if (returnedBy) source.returnedByOther = returnedBy.slice(0, 63);
  if (source.returned?.content) source.stored = metadata.annotations?.[markKeys.storedDigest]?.slice(0, 64);
  return source;
}
