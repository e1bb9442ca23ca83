import { BUDGET_LABEL, type Budget, copySetKind, digest, SPENT_ANNOTATION } from '@kascade/api';
import type { SetEntry } from '@kascade/inventory';
import { type Client, leaseKind } from '@kascade/kube';
import { parseSpent, Spending } from '@kascade/rules';

const options = { fieldManager: 'kascade' };

/** Stands for a copy's UID, so that the largest budget fits an annotation. */
const shortIdOf = (uid: string) => digest(uid, 6);

/** Notes in the set's status that a tenant's budget is exhausted, or that one of its holds has been approved. */
export async function noteExhausted(service: Client, { object }: SetEntry, tenant: string, entry: { approved?: true }) {
  const { namespace, name, uid } = object.metadata;
  const patch = { metadata: { uid }, status: { exhaustedTenants: { [tenant]: entry } } };
  await service.patch({ ...copySetKind, namespace, name }, patch, { ...options, subresource: 'status' });
}

/**
 * One try at counting a tenant's DELETEs, by compare-and-swap. Returns the UIDs that may go. A thousand tenants' counts
 * would not fit the set, so each has a Lease that the set owns, and only exhaustion is written in the set's status.
 */
export async function spendForTenant(
  service: Client,
  { name: setName, object: { metadata } }: SetEntry,
  tenant: string,
  uids: string[],
  readSet: () => Promise<SetEntry | undefined>,
): Promise<string[]> {
  const target = {
    ...leaseKind,
    namespace: metadata.namespace,
    name: `kascade-budget-${digest([metadata.uid, tenant], 10)}`,
  };
  // In this order: whoever finds the Lease emptied then finds the exhaustion that was noted before.
  const lease = await service.get(target);
  const set = await readSet();
  const limit = set?.spec.deletionBudget;
  if (!set || !limit || Object.hasOwn(set.status.exhaustedTenants ?? {}, tenant)) return [];

  const now = new Date();
  const spending = new Spending(limit, {
    spent: parseSpent(lease?.metadata.annotations?.[SPENT_ANNOTATION]),
    exhausted: false,
  });
  const allowed = uids.filter((uid) => spending.spend(shortIdOf(uid), now));
  const { spent, exhausted } = spending.asOf(now);
  const record = async (entries: Budget['spent'], resourceVersion: string | undefined) => {
    const annotations = { [SPENT_ANNOTATION]: entries.map(({ uid, at }) => `${uid}@${Date.parse(at)}`).join(' ') };
    if (resourceVersion) return service.patch(target, { metadata: { resourceVersion, annotations } }, options);
    const ownerReferences = [{ ...copySetKind, name: setName, uid: metadata.uid }];
    const labels = { [BUDGET_LABEL]: setName };
    const { namespace, name } = target;
    return service.create(
      {
        ...leaseKind,
        metadata: { namespace, name, labels, annotations, ownerReferences },
        spec: { holderIdentity: tenant },
      },
      options,
    );
  };

  const written = await record(spent, lease?.metadata.resourceVersion);
  if (!exhausted) return allowed;
  await noteExhausted(service, set, tenant, {});
  // The budget starts afresh once it is renewed. If this fails it starts spent, which errs on the safe side.
  await record([], written.metadata.resourceVersion).catch(() => {});
  return allowed;
}
