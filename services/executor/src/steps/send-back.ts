import { coded, digest, formatPlace, kindKey, markKeys, type Offer, type StepOf } from '@kascade/api';
import {
  CONTENT_MANAGER,
  type Content,
  contentToWrite,
  describeSource,
  entryAt,
  MARKS_MANAGER,
  relatedStatus,
  returnedContent,
} from '@kascade/inventory';
import { hasCode, type KubeObject, type Manifest } from '@kascade/kube';
import { namespaceKind } from '@kascade/rules';
import { copyTarget, type Execution, required, StepError, type StepResult, sourceTarget } from '../execution.ts';
import { objectionToSending } from '../guards/owned-original.ts';
import { verifiedSource } from '../guards/stale-step.ts';
import { wasSentBySyncagent } from '../guards/tenants-object.ts';
import { manifestOf, withPreconditions } from '../manifest.ts';
import { unwrap } from '../mapping.ts';
import { refusedAs, withEvent } from '../results.ts';
import { copyStatus } from './related-status.ts';

/** What the offer's entry makes of the original. `status` is absent unless that is sent too. */
function mappedOriginal({ facts, verified }: Execution, offer: Offer, original: KubeObject) {
  const entry = entryAt(verified?.set, offer.relation);
  const returned = facts.source?.returned && verified?.source;
  const mapped = entry && returnedContent(entry, original, returned);
  const content = contentToWrite(
    kindKey(facts.object),
    mapped ? ({ metadata: {}, ...unwrap(mapped) } as KubeObject) : original,
  );
  return { content, status: entry && relatedStatus(entry, original, returned) };
}

/** An entry with `namespace` may name one that the tenant does not have yet. */
async function createReturned({ source }: Execution, { marks }: Offer, manifest: Manifest, lenient: boolean) {
  const create = () => source.create(manifest, { fieldManager: CONTENT_MANAGER, lenient });
  return create().catch(async (error) => {
    if (!marks.apart || !hasCode(error, 404) || error.status?.details?.kind !== 'namespaces') throw error;
    const namespace = { ...namespaceKind, metadata: { name: manifest.metadata.namespace ?? '' } };
    await source.create(namespace, { fieldManager: MARKS_MANAGER }).catch((failure) => {
      if (!hasCode(failure, 409)) throw failure;
    });
    return create();
  });
}

/** It is a PUT, since an apply through kcp never removes a field. */
function writeReturned(execution: Execution, offer: Offer, content: Content): Promise<KubeObject> {
  const { agent, facts, source, verified } = execution;
  const { object } = facts;
  const stored =
    offer.marks.content && facts.source?.returned?.content === offer.digest ? facts.source.stored : undefined;
  const manifest = manifestOf(object, object, content, {
    labels: { [markKeys.returnedByLabel]: agent },
    annotations: { [markKeys.returnedFor]: JSON.stringify(offer.marks), [markKeys.storedDigest]: stored },
  });
  // Another kind need not know all the fields of the original.
  const lenient = offer.marks.content !== undefined;
  const existing = verified?.source;
  if (!existing) return createReturned(execution, offer, manifest, lenient);

  const { finalizers, ownerReferences } = existing.metadata;
  const status = offer.status === undefined ? undefined : existing.status;
  const revised = { ...manifest, metadata: { ...manifest.metadata, finalizers, ownerReferences }, status };
  return source.put(withPreconditions(revised, existing), { fieldManager: CONTENT_MANAGER, lenient });
}

/** Records how the server stored a mapping's content if that is not how it was sent, so that defaults are not taken for edits. */
async function settleReturned(execution: Execution, offer: Offer, written: KubeObject): Promise<KubeObject> {
  if (!offer.marks.content) return written;
  const { digest: actual, stored } = describeSource(execution.agent, execution.facts.object, written);
  if (actual === (stored ?? offer.digest)) return written;
  const annotations = { ...written.metadata.annotations, [markKeys.storedDigest]: actual };
  const { apiVersion, kind } = execution.facts.object;
  const settled = { ...written, apiVersion, kind, metadata: { ...written.metadata, annotations } };
  return execution.source.put(settled, { fieldManager: MARKS_MANAGER });
}

/** Copies a service-origin object to the source side. */
export async function sendBack(execution: Execution, { inheritedOnly }: StepOf<'send-back'>): Promise<StepResult> {
  const { object } = execution.facts;
  const offer = required(execution.facts.return?.offer, 'offer');
  const original = await execution.service.get(copyTarget(execution, offer.place));
  if (original?.metadata.uid !== offer.uid) throw new StepError('OriginalChanged');
  const { content, status } = mappedOriginal(execution, offer, original);
  if (digest(content) !== offer.digest) throw new StepError('OriginalChanged');

  const notSent = (reason: string) => coded('NotSentBack', { object: `${object.kind} ${formatPlace(object)}`, reason });
  if (inheritedOnly && !(await wasSentBySyncagent(execution, offer.marks.primary)))
    return withEvent(
      'Conflict',
      'the tenant has an object of that name; kascade sync --adopt would overwrite it',
      notSent,
    );
  const objection = await objectionToSending(execution, offer, original);
  if (objection) return withEvent('NotOwned', objection, notSent);

  try {
    const written = await settleReturned(execution, offer, await writeReturned(execution, offer, content));
    execution.left.source = written.metadata.resourceVersion;
    if (!status) return coded('SentBack');
    const sent = await copyStatus(
      execution.source,
      sourceTarget(execution),
      { ...original, status: unwrap(status) },
      written,
    );
    execution.left.source = sent.written.metadata.resourceVersion;
    return sent.refused ?? coded('SentBack');
  } catch (error) {
    return refusedAs('SendBackRefused', error);
  }
}

/** Always in the background, whatever an annotation or a rule says. */
export async function withdraw(execution: Execution): Promise<StepResult> {
  const { uid, resourceVersion } = verifiedSource(execution).metadata;
  try {
    const terminating = await execution.source.delete(sourceTarget(execution), {
      propagationPolicy: 'Background',
      preconditions: { uid, resourceVersion },
    });
    execution.left.source = terminating?.metadata.resourceVersion ?? null;
    return coded('Withdrawn');
  } catch (error) {
    return refusedAs('DeleteRefused', error);
  }
}
