import { coded, type Deletion, formatPlace, type StepOf } from '@kascade/api';
import type { DeleteOptions } from '@kascade/kube';
import { isContainer } from '@kascade/rules';
import { retryOnConflict } from '../contention.ts';
import { copyTarget, type Execution, required, StepError, type StepResult } from '../execution.ts';
import { countAgainstBudget } from '../guards/budget.ts';
import { copiesIn } from '../guards/contents.ts';
import { assertKindStays } from '../guards/crd-deletion.ts';
import { assertDue } from '../guards/due.ts';
import { assertNamespaceStays } from '../guards/namespace-deletion.ts';
import { assertSameNamespaceLabels } from '../guards/namespace-labels.ts';
import { assertAbsenceIsReal } from '../guards/narrowed-claim.ts';
import { assertStillUnneeded } from '../guards/neighbours.ts';
import { disownCopies } from '../guards/owned-copies.ts';
import { FRESH_MS, keepVerified, readSameCopy, verify } from '../guards/stale-step.ts';
import { refusedAs, resultOfError } from '../results.ts';
import { removeFinalizer } from './finalizer.ts';
import { keep } from './mark.ts';

const policies: Record<Deletion['propagation'], DeleteOptions['propagationPolicy']> = {
  background: 'Background',
  foreground: 'Foreground',
  orphan: 'Orphan',
  auto: undefined,
};

/** The only place where a copy is deleted. Returns whether it is gone already. */
export async function deleteCopy(
  execution: Execution,
  deletion: Deletion,
  seenVersion: string,
  recheck?: () => Promise<void>,
): Promise<boolean> {
  const { place, uid, deletedAt } = required(execution.facts.copy, 'copy');
  // A second DELETE could change the propagation of the first.
  if (deletedAt) throw new StepError('CopyTerminating');
  await countAgainstBudget(execution, deletion, uid);
  await disownCopies(execution, deletion);

  const terminating = await retryOnConflict(async (isRetry) => {
    await keepVerified(execution, recheck);
    // A DELETE that was throttled is not sent again on the same checks: a new Decision makes its own.
    const service = execution.service.with({ deadline: Date.now() + FRESH_MS });
    const resourceVersion = isRetry ? (await readSameCopy(execution)).metadata.resourceVersion : seenVersion;
    const options = { propagationPolicy: policies[deletion.propagation], preconditions: { uid, resourceVersion } };
    return service.delete(copyTarget(execution, place), options);
  });
  execution.left.copy = terminating?.metadata.resourceVersion ?? null;
  return !terminating;
}

export async function remove(execution: Execution, step: StepOf<'delete'>): Promise<StepResult> {
  const copy = required(execution.facts.copy, 'copy');
  await Promise.all([verify(execution), assertKindStays(execution)]);
  await assertAbsenceIsReal(execution);
  if (step.unlessLeaving) await assertNamespaceStays(execution);
  const recheck = async () =>
    void (await Promise.all([
      assertDue(execution),
      assertStillUnneeded(execution),
      assertSameNamespaceLabels(execution),
    ]));
  await recheck();

  const contents = isContainer(execution.facts.object) ? await copiesIn(execution) : [];
  const retained = contents.find((it) => it.retained);
  if (retained && step.ifHoldsRetained) {
    const reason = `it holds the copy ${retained.name}, which is retained`;
    return {
      ...(await keep(execution, { ...step, action: 'keep', reason, marks: step.ifHoldsRetained })),
      action: 'keep',
    };
  }
  if (contents[0]) throw new StepError('HoldsCopy', { copy: contents[0].name });

  let gone: boolean;
  try {
    gone = await deleteCopy(execution, step.deletion, copy.resourceVersion, recheck);
  } catch (error) {
    return refusedAs('DeleteRefused', error);
  }
  const data = { place: formatPlace(copy.place), propagation: step.deletion.propagation };
  if (!gone || !step.release) return coded(gone ? 'Deleted' : 'DeletionBegun', data);
  // The DELETE must be on record whatever becomes of the release, which the next Decision can make up for.
  return removeFinalizer(execution).then(
    () => coded('DeletedAndReleased', data),
    (error) => ({ ...coded('Deleted', data), unfinished: { part: 'release', ...resultOfError(error) } }),
  );
}
