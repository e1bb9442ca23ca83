import type { Replacement } from '@kascade/api/mapping';
import { Meter } from '@kascade/go-template/meter';
import { type Problem, ProblemError, problemOf } from './problem.ts';

export type Expression<Input, Output> = (input: Input, meter: Meter) => Output;

/** The languages are large, and are loaded only for a set that uses them. */
const templates = () => import('./languages/template.ts');
const regexes = () => import('./languages/regex.ts');
const paths = () => import('./languages/path.ts');
const cel = () => import('./languages/cel.ts');

/** Compiles the expressions of one entry of a set. One that is broken is noted, and fails whenever it is used. */
export class Compiler {
  readonly problems: Problem[] = [];
  readonly #meter = new Meter();

  #compile<Input, Output>(
    field: string,
    source: string,
    compile: (source: string, meter: Meter) => Expression<Input, Output>,
  ): Expression<Input, Output> {
    let evaluate: Expression<Input, Output>;
    try {
      this.#meter.spend(source.length);
      evaluate = compile(source, this.#meter);
    } catch (error) {
      const problem: Problem = { ...problemOf(error, field, source), code: 'Invalid' };
      // A path is compiled once to be read and once to be written.
      if (this.problems.at(-1)?.field !== field) this.problems.push(problem);
      return () => {
        throw new ProblemError(problem);
      };
    }
    return (input, meter) => {
      try {
        return evaluate(input, meter);
      } catch (error) {
        throw new ProblemError(problemOf(error, field, source));
      }
    };
  }

  template = async (field: string, source: string) => this.#compile(field, source, (await templates()).forNames);
  mutationTemplate = async (field: string, source: string) =>
    this.#compile(field, source, (await templates()).forMutation);
  cel = async (field: string, source: string) => this.#compile(field, source, (await cel()).compileCel);
  reader = async (field: string, path: string) => this.#compile(field, path, (await paths()).reader);
  nameReader = async (field: string, path: string) => this.#compile(field, path, (await paths()).nameReader);
  writer = async (field: string, path: string) => this.#compile(field, path, (await paths()).writer);
  deleter = async (field: string, path: string) => this.#compile(field, path, (await paths()).deleter);

  async replacer(field: string, { pattern = '', replacement = '' }: Replacement) {
    const { replacer } = await regexes();
    return this.#compile(`${field}.pattern`, pattern, (source, meter) => replacer(source, replacement, meter));
  }
}
