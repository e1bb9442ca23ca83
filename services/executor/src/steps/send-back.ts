import { coded, digest, kindKey, markKeys } from '@kascade/api';
import { CONTENT_MANAGER, contentToWrite } from '@kascade/inventory';
import { copyTarget, type Execution, required, StepError, type StepResult, sourceTarget } from '../execution.ts';
import { verifiedSource } from '../guards/stale-step.ts';
import { manifestOf, withPreconditions } from '../manifest.ts';
import { refusedAs } from '../results.ts';

/** Copies a service-origin object to the source side. It is a PUT, since an apply through kcp never removes a field. */
export async function sendBack(execution: Execution): Promise<StepResult> {
  const { object } = execution.facts;
  const offer = required(execution.facts.return?.offer, 'offer');
  const original = await execution.service.get(copyTarget(execution, offer.place));
  const content = original?.metadata.uid === offer.uid ? contentToWrite(kindKey(object), original) : undefined;
  if (!content || digest(content) !== offer.digest) throw new StepError('OriginalChanged');

  const manifest = manifestOf(object, object, content, {
    labels: { [markKeys.returnedByLabel]: execution.agent },
    annotations: { [markKeys.returnedFor]: JSON.stringify(offer.marks) },
  });
  const existing = execution.verified?.source;
  const options = { fieldManager: CONTENT_MANAGER };
  const { finalizers, ownerReferences } = existing?.metadata ?? {};
  try {
    const written = await (existing
      ? execution.source.put(
          withPreconditions({ ...manifest, metadata: { ...manifest.metadata, finalizers, ownerReferences } }, existing),
          options,
        )
      : execution.source.create(manifest, options));
    execution.left.source = written.metadata.resourceVersion;
    return coded('SentBack');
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
