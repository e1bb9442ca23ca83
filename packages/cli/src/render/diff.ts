import type { DiffReport, FieldDiff, ObjectDiff } from '@kascade/operations';
import { colour } from '../output.ts';
import { formatCopy, nameOf, oneLine } from '../wording.ts';
import { paragraphs } from './layout.ts';

function headingOf({ state, comparedWith, problem }: ObjectDiff): string {
  if (problem) return `its mapping fails: ${oneLine(problem)}`;
  const place = comparedWith && oneLine(formatCopy(comparedWith));
  if (state === 'changed') return `its copy ${place} differs`;
  if (state === 'extra') return `its copy ${place} is not wanted any more`;
  return place ? `it has no copy, and ${place} is in that place` : 'it has no copy';
}

const linesOf = ({ pointer, copy, source }: FieldDiff): string[] => [
  ...(copy === undefined ? [] : [colour.red(`- ${oneLine(`${pointer}: ${copy}`)}`)]),
  ...(source === undefined ? [] : [colour.green(`+ ${oneLine(`${pointer}: ${source}`)}`)]),
];

export const renderDiff = ({ objects }: Pick<DiffReport, 'objects'>): string =>
  paragraphs(
    ...objects.map((it) => [`${colour.bold(nameOf(it))}: ${headingOf(it)}`, ...it.fields.flatMap(linesOf)].join('\n')),
  );
