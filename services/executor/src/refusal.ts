import { groupOf, markKeys } from '@kascade/api';
import { allocationsOf, CONTENT_MANAGER, withField } from '@kascade/inventory';
import { type ApiError, hasCode, isUnfit, type Manifest } from '@kascade/kube';
import type { Execution } from './execution.ts';
import type { Revision } from './manifest.ts';
import { hasKeyTwice, sendUpdate, type Way } from './writes.ts';

const dryRun = { fieldManager: CONTENT_MANAGER, dryRun: true };

/** The server looked at the request and said no. Apply answers 500 to a wrong type or an unknown field. */
export const isRefusal = (error: unknown): error is ApiError => hasCode(error, 400, 403, 413, 422) || isUnfit(error);

/** The refusal, or undefined if the request went through. Anything else is thrown. */
const refusalOf = (request: Promise<unknown>): Promise<ApiError | undefined> =>
  request.then(
    () => undefined,
    (error) => (isRefusal(error) ? error : Promise.reject(error)),
  );

/** A 403 is an admission policy's refusal only if the agent has the right to ask. A missing right must re-create nothing. */
export async function assertAuthorized(
  { service }: Execution,
  manifest: Manifest,
  verb: string,
  refusal: ApiError,
): Promise<void> {
  if (refusal.code !== 403) return;
  const { namespace, name } = manifest.metadata;
  const resourceAttributes = {
    verb,
    namespace,
    name,
    group: groupOf(manifest.apiVersion),
    resource: (await service.resolve(manifest)).plural,
  };
  const review = await service.request('POST', '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews', {
    body: { apiVersion: 'authorization.k8s.io/v1', kind: 'SelfSubjectAccessReview', spec: { resourceAttributes } },
  });
  if (!(review as { status: { allowed: boolean } }).status.allowed) throw new Error(refusal.message);
}

/**
 * Guarantee 4: why the replacement could not be made, if there is a reason. Validation and admission run before the
 * name is checked, so 409 is a pass. What a Service pins is left out, since the old copy still holds it.
 */
export async function objectionToCreating(execution: Execution, manifest: Manifest): Promise<ApiError | undefined> {
  const pins = execution.facts.source?.pinned ? allocationsOf(manifest) : [];
  const unpinned = pins.reduce((result, path) => withField(result, path, undefined), manifest);
  const objection = await refusalOf(
    execution.service.create(unpinned, dryRun).catch((error) => {
      if (!hasCode(error, 409) || error.status?.reason !== 'AlreadyExists') throw error;
    }),
  );
  return objection ?? objectionToApplying(execution, manifest);
}

/**
 * The replacement is made by an apply, which can find a manifest unfit that a POST takes.
 * While the old copy is there this counts as an update, so no other refusal says anything about the new one.
 */
async function objectionToApplying(execution: Execution, manifest: Manifest): Promise<ApiError | undefined> {
  const refusal = await refusalOf(execution.service.apply(manifest, dryRun));
  if (refusal) await assertAuthorized(execution, manifest, 'patch', refusal);
  return isUnfit(refusal) && !hasKeyTwice(refusal) ? refusal : undefined;
}

/** The refusal that the least of updates meets: one that changes only a mark, as every update of Kascade's does. */
function objectionToUpdating({ service }: Execution, { kind, copy }: Revision): Promise<ApiError | undefined> {
  const { namespace, name } = copy.metadata;
  const patch = { metadata: { annotations: { [markKeys.digest]: 'probe' } } };
  return refusalOf(service.patch({ ...kind, namespace, name }, patch, dryRun));
}

export type Diagnosis = { change: 'immutable' | 'other' } | { change: 'invalid' | 'frozen'; objection: ApiError };

/**
 * Asks the server what kind of change it refused; the words of the refusal are never read. The change is immutable
 * if neither an apply nor a PUT can make it, another update could be made, and a new object could have it.
 */
export async function diagnose(
  execution: Execution,
  revision: Revision,
  replacement: Manifest,
  refused: Way,
): Promise<Diagnosis> {
  const other = await refusalOf(sendUpdate(execution, revision, refused === 'apply' ? 'put' : 'apply', true));
  if (!other) return { change: 'other' };
  await assertAuthorized(execution, replacement, refused === 'apply' ? 'update' : 'patch', other);
  const freeze = await objectionToUpdating(execution, revision);
  if (freeze) return { change: 'frozen', objection: freeze };
  const objection = await objectionToCreating(execution, replacement);
  return objection ? { change: 'invalid', objection } : { change: 'immutable' };
}
