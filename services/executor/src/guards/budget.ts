import { copySetKind, type Deletion } from '@kascade/api';
import { Catalog, type SetEntry } from '@kascade/inventory';
import { type Client, hasCode } from '@kascade/kube';
import { Spending, tenantOf } from '@kascade/rules';
import type { ServiceFlags } from '@kascade/runtime';
import { type Execution, required, StepError } from '../execution.ts';
import { sharedReads } from '../shared-read.ts';
import { noteExhausted, spendForTenant } from './tenant-budget.ts';

const MAX_TRIES = 20;

function patchBudget(service: Client, { object }: SetEntry, budget: object): Promise<unknown> {
  const { namespace, name, resourceVersion } = object.metadata;
  const patch = { metadata: { resourceVersion }, status: { budget } };
  return service.patch({ ...copySetKind, namespace, name }, patch, { subresource: 'status', fieldManager: 'kascade' });
}

/** One try at counting DELETEs in a set's status. Returns the UIDs that may go. */
async function spendForSet(service: Client, set: SetEntry | undefined, uids: string[]): Promise<string[]> {
  if (!set?.spec.deletionBudget) return [];
  const now = new Date();
  const spending = new Spending(set.spec.deletionBudget, set.status.budget);
  const allowed = uids.filter((uid) => spending.spend(uid, now));
  await patchBudget(service, set, spending.asOf(now));
  return allowed;
}

/** Counts DELETEs by compare-and-swap, so that a limit holds across replicas and restarts. */
export class Budgets {
  /** By budget. Copies that ask while a write is under way share the next one. */
  readonly #asking = new Map<string, string[]>();
  readonly #write = sharedReads<string[]>();

  constructor(
    private readonly service: Client,
    private readonly flags: ServiceFlags,
  ) {}

  async spend(set: SetEntry, tenant: string, uid: string): Promise<boolean> {
    const perTenant = set.spec.deletionBudget?.scope === 'tenant';
    const key = perTenant ? `${set.name} ${tenant}` : set.name;
    this.#asking.set(key, [...(this.#asking.get(key) ?? []), uid]);
    const allowed = await this.#write(key, () => {
      const uids = this.#asking.get(key) ?? [];
      this.#asking.delete(key);
      const readSet = () => this.#read(set.name);
      return untilWritten(async () =>
        perTenant
          ? spendForTenant(this.service, set, tenant, uids, readSet)
          : spendForSet(this.service, await readSet(), uids),
      );
    });
    return allowed.includes(uid);
  }

  async #read(name: string): Promise<SetEntry | undefined> {
    const found = await this.service.get({ ...copySetKind, namespace: this.flags.agentNamespace, name });
    return found && new Catalog(this.flags, [found], undefined).get(name);
  }
}

async function untilWritten(attempt: () => Promise<string[]>): Promise<string[]> {
  for (let tries = 1; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      if (!hasCode(error, 409) || tries === MAX_TRIES) throw error;
    }
  }
}

/** Counts a DELETE before it is sent, or notes that an operator has let it past a budget that is exhausted. */
export async function countAgainstBudget(execution: Execution, { budget }: Deletion, uid: string): Promise<void> {
  if (!budget) return;
  const { shared, service, facts } = execution;
  const set = required(execution.verified?.set, 'set');
  const tenant = tenantOf(facts.object);
  if (budget === 'spend') {
    if (!(await shared.spend(set, tenant, uid))) throw new StepError('BudgetSpent');
    return;
  }
  const { budget: own, exhaustedTenants = {} } = set.status;
  if (own?.exhausted && !own.approved) await patchBudget(service, set, { approved: true });
  if (Object.hasOwn(exhaustedTenants, tenant) && !exhaustedTenants[tenant]?.approved)
    await noteExhausted(service, set, tenant, { approved: true });
}
