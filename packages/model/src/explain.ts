import type { Result } from './history.ts';

const MAX_LINES = 30;

/** A finding, with the last lines of the history that bear on it: those on its objects, on sets, and on faults. */
export function explain(seed: number, { finding, log }: Result): string | undefined {
  if (!finding) return undefined;
  const { check, object, detail, line } = finding;
  const OBJECT = /\b(Database|Secret|ConfigMap|Namespace|CustomResourceDefinition) (\w+\/)?[\w.-]+/g;
  const named: string[] = `${object} ${detail}`.match(OBJECT) ?? [];
  const bearsOnIt = (text: string) =>
    named.length === 0 || / set | ms\b(?! late)/.test(text) || named.some((it) => text.includes(it));
  return [
    `seed ${seed}: ${check}: ${object}: ${detail}`,
    ...log
      .slice(0, line + 1)
      .filter(bearsOnIt)
      .slice(-MAX_LINES),
    `For the whole history: npm run model -- --seed ${seed} --show`,
  ].join('\n');
}
