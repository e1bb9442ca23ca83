import { formatPlace } from '@kascade/api';
import type { DiffReport, FieldDiff, ObjectDiff } from '@kascade/operations';
import { colour } from '../output.ts';
import { nameOf, oneLine } from '../wording.ts';
import { paragraphs } from './layout.ts';

function headingOf({ state, comparedWith }: ObjectDiff): string {
  const place = comparedWith && oneLine(formatPlace(comparedWith));
  if (state === 'changed') return `its copy ${place} differs`;
  if (state === 'extra') return `its copy ${place} is not wanted any more`;
  return place ? `it has no copy, and ${place} is in that place` : 'it has no copy';
}

const linesOf = ({ pointer, copy, source }: FieldDiff): string[] => [
  ...(copy === undefined ? [] : [colour.red(`- ${oneLine(`${pointer}: ${copy}`)}`)]),
  ...(source === undefined ? [] : [colour.green(`+ ${oneLine(`${pointer}: ${source}`)}`)]),
];

export const renderDiff = ({ objects }: DiffReport): string =>
  paragraphs(
    ...objects.map((it) => [`${colour.bold(nameOf(it))}: ${headingOf(it)}`, ...it.fields.flatMap(linesOf)].join('\n')),
  );
