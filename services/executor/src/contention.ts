import { MARKS_MANAGER } from '@kascade/inventory';
import { hasCode, type KubeObject } from '@kascade/kube';
import { type Execution, StepError, sourceTarget } from './execution.ts';
import { FRESH_MS, verifiedSource } from './guards/stale-step.ts';

const MAX_TRIES = 10;
const CONTENDED_ATTEMPTS = 3;

/**
 * For a write on a copy. Its operator may write its status so often that the version which a Decision saw is always
 * gone. So after a conflict `write` gets more tries, for a second. On those it must read the copy anew, make sure
 * that nothing has changed that policy reads, and send its request at once.
 */
export async function retryOnConflict<Value>(write: (isRetry: boolean) => Promise<Value>): Promise<Value> {
  let giveUpAt: number | undefined;
  for (let tries = 1; ; tries++) {
    try {
      return await write(tries > 1);
    } catch (error) {
      giveUpAt ??= Date.now() + FRESH_MS;
      if (!hasCode(error, 409) || tries === MAX_TRIES || Date.now() > giveUpAt) throw error;
    }
  }
}

/** Several passes in a row have ended in a retry, which may be because the source is written to all the time. */
export const isContended = ({ decision }: Execution): boolean => decision.observation.attempt >= CONTENDED_ATTEMPTS;

/**
 * For a write on a contended source. That API may be too far away for any version to last from a read to the write.
 * So this JSON patch sets one field if the source has kept its identity, its labels and its finalizers, at any version.
 */
export function setOnSameSource(
  execution: Execution,
  path: string,
  value: unknown,
  subresource?: string,
): Promise<KubeObject> {
  const { metadata } = verifiedSource(execution);
  const tests = (['uid', 'deletionTimestamp', 'labels', 'finalizers'] as const).map((field) => ({
    op: 'test',
    path: `/metadata/${field}`,
    value: metadata[field] ?? null,
  }));
  const options = { fieldManager: MARKS_MANAGER, lenient: true, subresource };
  return execution.source
    .jsonPatch(sourceTarget(execution), [...tests, { op: 'add', path, value }], options)
    .catch((error) => {
      // Unlike a failed validation, a failed test names neither the object nor a field.
      const testFailed = hasCode(error, 422) && !error.status?.details?.name;
      throw testFailed ? new StepError('SourceChanged') : error;
    });
}
