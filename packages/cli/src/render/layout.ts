import type { About } from '@kascade/operations';
import { colour, table } from '../output.ts';
import { oneLine } from '../wording.ts';

const MAX_LINE = 400;

/** One line of limited length. A refusal can quote a whole spec, which only JSON shows. */
export const line = (text: string): string => oneLine(text.length > MAX_LINE ? `${text.slice(0, MAX_LINE)}…` : text);

/** As a command takes it: `job/backup`. */
export const shortName = ({ kind, name }: { kind: string; name: string }): string =>
  line(`${kind.toLowerCase()}/${name}`);

function roughly(ms: number): string {
  const seconds = Math.max(0, ms / 1000);
  const units = [
    ['d', 86_400],
    ['h', 3600],
    ['m', 60],
  ] as const;
  const [unit, size] = units.find(([, size]) => seconds >= 2 * size) ?? ['s', 1];
  return `${Math.floor(seconds / size)}${unit}`;
}

export const age = (since: string): string => roughly(Date.now() - Date.parse(since));
export const timeLeft = (until: string): string => roughly(Date.parse(until) - Date.now());

/** A table whose rows begin with an object. `cells` are ready to print. */
export function objectTable<Row extends About>(
  rows: Row[],
  head: string[],
  cells: (row: Row) => string[],
  limit = Number.POSITIVE_INFINITY,
  flagForAll = '-o json',
): string {
  if (rows.length === 0) return '';
  const onKcp = rows.some(({ object }) => object.workspace);
  const drawn = table(
    [...(onKcp ? ['WORKSPACE'] : []), 'NAMESPACE', 'OBJECT', ...head],
    rows
      .slice(0, limit)
      .map((row) => [
        ...(onKcp ? [line(row.workspacePath ?? row.object.workspace)] : []),
        line(row.object.namespace) || '-',
        shortName(row.object),
        ...cells(row),
      ]),
  );
  return rows.length > limit ? `${drawn}\nand ${rows.length - limit} more, which ${flagForAll} lists` : drawn;
}

/** Nothing, if the body is empty. */
export const section = (title: string, body: string, hint = ''): string =>
  body && `${colour.bold(title)}\n${[body, hint && colour.dim(hint)].filter(Boolean).join('\n').replace(/^/gm, '  ')}`;

export const warningLines = (warnings: string[]): string =>
  warnings.map((warning) => `${colour.yellow('Warning:')} ${line(warning)}`).join('\n');

export const paragraphs = (...all: (string | false | undefined)[]): string => all.filter(Boolean).join('\n\n');
