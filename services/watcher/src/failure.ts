import type { Outcome } from '@kascade/api';

/** Why an object does not converge. The code is an Outcome's, or one of those below. */
export interface Failure {
  code: string;
  message: string;
}

export const failureOf = ({ unfinished, code, result, message }: Outcome): Failure => ({
  code: unfinished?.code ?? code ?? result,
  message,
});

export const noOutcome: Failure = {
  code: 'NoOutcome',
  message: 'its Observation gets no answer: see whether the policy service and the executor are running',
};

export const undone: Failure = {
  code: 'Undone',
  message:
    'what is written does not last: look for a controller or a webhook that undoes it, or a mutation that never settles',
};

export const statusContested = (manager = 'something'): Failure => ({
  code: 'StatusContested',
  message: `${manager} on the source keeps overwriting the status that is sent back: stop that controller there, or turn syncStatus off`,
});

export const blocked = (reason: string): Failure => ({ code: 'NotCopied', message: reason });

export const unpublished = ({ message }: Error): Failure => ({ code: 'Unpublished', message });
