import { digest, kindKey, markKeys } from '@kascade/api';
import { CONTENT_MANAGER, contentToWrite } from '@kascade/inventory';
import { copyTarget, type Ending, type Job, required, Stale, sourceTarget } from '../job.ts';
import { manifestOf, withPreconditions } from '../manifest.ts';
import { refusedAs } from '../news.ts';

/** Copies a service-origin object to the source side. It is a PUT, since an apply through kcp never removes a field. */
export async function sendBack(job: Job): Promise<Ending> {
  const { object } = job.facts;
  const offer = required(job.facts.return?.offer, 'offer');
  const original = await job.service.get(copyTarget(job, offer.place));
  const content = original?.metadata.uid === offer.uid ? contentToWrite(kindKey(object), original) : undefined;
  if (!content || digest(content) !== offer.digest) throw new Stale('the original has changed');

  const manifest = manifestOf(object, object, content, {
    labels: { [markKeys.returnedByLabel]: job.agent },
    annotations: { [markKeys.returnedFor]: JSON.stringify(offer.marks) },
  });
  const existing = job.verified?.source;
  const options = { fieldManager: CONTENT_MANAGER };
  const { finalizers, ownerReferences } = existing?.metadata ?? {};
  try {
    const written = await (existing
      ? job.source.put(
          withPreconditions({ ...manifest, metadata: { ...manifest.metadata, finalizers, ownerReferences } }, existing),
          options,
        )
      : job.source.create(manifest, options));
    job.left.source = written.metadata.resourceVersion;
    return { result: 'done', message: 'sent back to the source side' };
  } catch (error) {
    return refusedAs('SendBackRefused', error);
  }
}

/** Always in the background, whatever an annotation or a rule says. */
export async function withdraw(job: Job): Promise<Ending> {
  const { uid, resourceVersion } = required(job.facts.source, 'source');
  try {
    const terminating = await job.source.delete(sourceTarget(job), {
      propagationPolicy: 'Background',
      preconditions: { uid, resourceVersion },
    });
    job.left.source = terminating?.metadata.resourceVersion ?? null;
    return { result: 'done', message: 'removed from the source side (background)' };
  } catch (error) {
    return refusedAs('DeleteRefused', error);
  }
}
