import { type KindRef, kindKey } from '@kascade/api';
import { LimitError, Meter } from '@kascade/go-template/meter';

export interface Problem {
  /**
   * - `Invalid`: the expression does not compile, and fails for every object.
   * - `Failed`: it cannot be evaluated on this object.
   * - `TooCostly`: it exceeds a limit on this object.
   * - `BadResult`: it gives something unusable, such as a name that no object can have.
   * - `Unpaired`: a path yields more names on one primary than on the other, as until a status has been sent back.
   * - `Refused`: its caller does not follow the result, and says why in words that quote no object.
   */
  code: 'Invalid' | 'Failed' | 'TooCostly' | 'BadResult' | 'Unpaired' | 'Refused';
  /** The field of the set, such as `spec.resources[0].mutation.spec[1].cel.expression`. */
  field: string;
  /** Within the field's text, from 1. */
  position?: { line: number; column: number };
  /** Quotes nothing of an object but a bad name, a missing key, or what a template gave to `fail`, and of a Secret nothing. */
  message: string;
}

export type Mapped<T> = { outcome: 'mapped'; value: T } | { outcome: 'failed'; problem: Problem };

const SUMMARIES: Record<Exclude<Problem['code'], 'Invalid' | 'Refused'>, string> = {
  Failed: 'an expression fails on this object',
  TooCostly: 'an expression exceeds a limit on this object',
  BadResult: 'an expression gives a result that cannot be used',
  Unpaired: 'a path yields more names on one side than on the other',
};

/** The problem in words that quote nothing of any object. */
export const summarised = (problem: Problem): Problem =>
  problem.code === 'Invalid' || problem.code === 'Refused' ? problem : { ...problem, message: SUMMARIES[problem.code] };

export const formatProblem = ({ field, position, message }: Problem): string =>
  `${message} (${field}${position ? `, line ${position.line}, column ${position.column}` : ''})`;

/** Carries a problem out of an evaluation. None leaves this package. */
export class ProblemError extends Error {
  readonly problem: Problem;

  constructor(problem: Problem) {
    super(problem.message);
    this.problem = problem;
  }
}

function positionIn(source: string, offset: number): Problem['position'] {
  const lines = source.slice(0, offset).split('\n');
  return { line: lines.length, column: [...(lines.at(-1) ?? '')].length + 1 };
}

/** Each language's errors say where they are by an `offset` into the source. */
export function problemOf(thrown: unknown, field: string, source: string): Problem {
  const { message, cause, offset } = thrown as Error & { offset?: number };
  const code = thrown instanceof LimitError || cause instanceof LimitError ? 'TooCostly' : 'Failed';
  return { code, field, ...(offset === undefined ? {} : { position: positionIn(source, offset) }), message };
}

/** Runs one question to a mapping. All its expressions share one meter. */
export function attempt<T>(evaluate: (meter: Meter) => T): Mapped<T> {
  try {
    return { outcome: 'mapped', value: evaluate(new Meter()) };
  } catch (error) {
    if (error instanceof ProblemError) return { outcome: 'failed', problem: error.problem };
    throw error;
  }
}

/** {@link attempt}, for expressions that read objects of these kinds. A bad name or a missing key may be a Secret's value. */
export function attemptOn(...kinds: KindRef[]): typeof attempt {
  if (!kinds.some((kind) => kindKey(kind) === 'Secret')) return attempt;
  return (evaluate) => {
    const answer = attempt(evaluate);
    if (answer.outcome === 'mapped') return answer;
    const problem = summarised(answer.problem);
    if (problem === answer.problem) return answer;
    return { ...answer, problem: { ...problem, message: `${problem.message}; more is withheld for a Secret` } };
  };
}
