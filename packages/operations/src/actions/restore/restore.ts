import { addressOf, kindKey, markKeys, sourceKeys } from '@kascade/api';
import {
  authoredContentOf,
  type Content,
  describeSource,
  joinEntries,
  type MarkEntries,
  ownFinalizers,
  recoveredContent,
} from '@kascade/inventory';
import { type Client, KindMissingError, type KubeObject, type Manifest, ownWorkspace } from '@kascade/kube';
import { DEFINITION, isContainer, matchesLabels, matchesRule, namespaceKind, namespaceLabelsFor } from '@kascade/rules';
import type { Connection } from '../../connection.ts';
import { amend, withoutFinalizers } from '../amend.ts';
import { type Attempted, eachShown } from '../each-shown.ts';
import { markCopy, stateEntries, TOO_LATE } from '../mark-copy.ts';
import { awaitRoom, createSource } from './make-source.ts';
import type { Restoration } from './preview.ts';

interface RestoreOptions {
  /** How long to wait for old sources and their namespaces to go. */
  patienceMs?: number;
}

class NotRetainedError extends Error {}

/** A source that is still there may have a last edit that its copy never got. */
function contentOfTerminating({ object }: Restoration, source: KubeObject): Content {
  const content = authoredContentOf(object, source);
  const settings = Object.entries(source.metadata.annotations ?? {}).filter(([key]) =>
    Object.values<string>(sourceKeys).includes(key),
  );
  const annotations = { ...content.metadata?.annotations, ...Object.fromEntries(settings) };
  return settings.length > 0 ? { ...content, metadata: { ...content.metadata, annotations } } : content;
}

/** Reads both sides, then retains the copy, so that nothing deletes it whatever follows. Only then may the old source go. Returns the new one. */
async function prepare(
  connection: Connection,
  client: Client,
  shown: Restoration,
  bringsKinds: boolean,
): Promise<Manifest> {
  const { object, copyUid, sourceUid } = shown;
  const source = await client.get(object).catch((error) => {
    if (!(bringsKinds && error instanceof KindMissingError)) throw error;
  });
  if (source && (source.metadata.uid !== sourceUid || !source.metadata.deletionTimestamp))
    throw new Error('it has a source again, which was not shown');
  const copy = await connection.service.get(addressOf(object, shown.copy));
  if (copy?.metadata.uid !== copyUid) throw new Error(TOO_LATE);
  const content = source ? contentOfTerminating(shown, source) : recoveredContent(shown.copy.as ?? object, copy);

  await markCopy(connection, shown, () => stateEntries('retained'));
  const terminating = [...(source ? [{ object, uid: sourceUid }] : []), ...(shown.alsoReleases ?? [])];
  for (const it of terminating) {
    await amend(client, it.object, (found) =>
      found.metadata.uid === it.uid
        ? withoutFinalizers(found, ownFinalizers(connection.agent, found.metadata))
        : undefined,
    );
  }
  const { apiVersion, kind, namespace, name } = object;
  const metadata = { ...content.metadata, name, namespace: namespace || undefined };
  return { ...content, apiVersion, kind, metadata };
}

/**
 * Until its source has come, and its primary if it has one, a copy is judged by its own marks. It is retained again
 * unless they name a set that has its kind in that role.
 */
const handoverLabels = ({ movesTo, becomes }: Restoration): MarkEntries['labels'] => ({
  ...(movesTo && { [markKeys.setLabel]: movesTo }),
  ...(becomes && { [markKeys.relatedLabel]: becomes === 'related' ? 'true' : undefined }),
});

/**
 * The preview went by the labels of old. The new source may have others, a namespace that has been made again may have
 * none, and a deselected copy may be pruned.
 */
async function isSelected(client: Client, shown: Restoration, source: KubeObject): Promise<boolean> {
  const { object, selector, namespaceSelector, exclude } = shown;
  if (exclude?.some((rule) => matchesRule(rule, shown, source.metadata.labels))) return false;
  if (selector && !matchesLabels(selector, source.metadata.labels)) return false;
  if (!namespaceSelector || !object.namespace) return true;
  const namespace = { ...namespaceKind, name: object.namespace };
  const labels =
    namespaceLabelsFor(namespaceSelector, { object }) ??
    (await client.get(namespace, { metadataOnly: true }))?.metadata.labels;
  return matchesLabels(namespaceSelector, labels);
}

/** A stray follows a source of its name without an adoption, and until that comes only a SyncRequest would prune it. */
async function makeAgain(
  connection: Connection,
  client: Client,
  shown: Restoration,
  manifest: Manifest,
  deadline: number,
): Promise<Restoration> {
  const tried = await awaitRoom(client, manifest, deadline);
  const rejoins = shown.rejoins && (await isSelected(client, shown, tried));
  // A source that is made from its copy is no change by its author, and so must never lead to a re-create.
  const { authored } = describeSource(connection.agent, shown.object, tried);
  const writtenFrom = shown.sourceUid ? undefined : { annotations: { [markKeys.authoredDigest]: authored } };
  const moved = { labels: handoverLabels(shown) };
  let movedBack: Partial<MarkEntries> | undefined;
  if (rejoins) {
    await markCopy(connection, shown, ({ labels }) => {
      movedBack = { labels: Object.fromEntries(Object.keys(moved.labels).map((key) => [key, labels?.[key]])) };
      return joinEntries(stateEntries('stray'), writtenFrom, moved);
    });
  } else if (writtenFrom) {
    await markCopy(connection, shown, () => writtenFrom);
  }
  await createSource(client, manifest).catch(async (error) => {
    await markCopy(connection, shown, () => joinEntries(stateEntries('retained'), movedBack)).catch((failure) => {
      throw new NotRetainedError(`${error.message}; nor could its copy be retained again: ${failure.message}`);
    });
    throw error;
  });
  return { ...shown, rejoins };
}

/** What holds others comes first, and a related source before the primary that refers to it. */
const roundOf = ({ object, related, becomes }: Restoration): number =>
  isContainer(object) ? 0 : related || becomes === 'related' ? 1 : 2;

/** Makes each source again, under the caller's own credentials. Every copy keeps its UID. It can be repeated. */
export async function restore(
  connection: Connection,
  shown: Restoration[],
  { patienceMs = 120_000 }: RestoreOptions = {},
): Promise<Attempted<Restoration>[]> {
  const clients = new Map<string, Client>();
  const clientOf = ({ object: { workspace } }: Restoration): Client => {
    const client =
      clients.get(workspace) ?? (workspace ? ownWorkspace(connection.source, workspace) : connection.source);
    clients.set(workspace, client);
    return client;
  };
  const bringsKinds = shown.some(({ object }) => kindKey(object) === DEFINITION);

  // All are released before any is made: a terminating namespace goes only with its last object.
  const manifests = new Map<Restoration, Manifest>();
  const secured = await eachShown(connection, 'securing copy', shown, async (item) => {
    manifests.set(item, await prepare(connection, clientOf(item), item, bringsKinds));
    return item;
  });

  const deadline = Date.now() + patienceMs;
  const finish = (item: Restoration) =>
    makeAgain(connection, clientOf(item), item, manifests.get(item) as Manifest, deadline).catch((error: Error) => {
      if (error instanceof NotRetainedError) throw error;
      throw new Error(`${error.message}; its copy is retained, so restore can be run again`);
    });
  const results = secured.filter(({ problem }) => problem);
  for (const round of [0, 1, 2]) {
    const due = shown.filter((item) => manifests.has(item) && roundOf(item) === round);
    results.push(...(await eachShown(connection, 'restoring source', due, finish)));
  }
  return results;
}
