import type { About, PlanReport } from '@kascade/operations';
import { table } from '../output.ts';
import { counted } from '../wording.ts';
import { renderDiff } from './diff.ts';
import { forecastTable, tally } from './forecast.ts';
import { line, paragraphs, section, shortName, warningLines } from './layout.ts';

const MAX_DIFFERENCES = 10;

export function renderPlan({ sets, changes, unchanged, settings, differences = [], warnings }: PlanReport): string {
  const examples = (objects: About[]) =>
    `${objects
      .slice(0, 3)
      .map(({ object }) => shortName(object))
      .join(', ')}${objects.length > 3 ? ` and ${objects.length - 3} more` : ''}`;
  const rows = settings.map(({ setting, from, to, objects }) => [setting, from, to, examples(objects)]);
  const title = sets
    .map(({ name, exists }) => `${exists ? 'changing' : 'creating'} the set ${line(name)}`)
    .join(' and ');
  const unshown = differences.length - MAX_DIFFERENCES;
  return paragraphs(
    section(`What would follow from ${title}`, forecastTable(changes) || 'No object would change.'),
    rows.length > 0 && section('Settings that would change', table(['SETTING', 'FROM', 'TO', 'OBJECTS'], rows)),
    differences.length > 0 &&
      section('Fields that would change', renderDiff({ objects: differences.slice(0, MAX_DIFFERENCES) })),
    unshown > 0 && `Fields would change in ${counted(unshown, 'more object')}: -o json has them all.`,
    warningLines(warnings),
    `Plan: ${tally(changes) || 'no step'}; ${counted(unchanged, 'object')} unchanged. Nothing was written.`,
  );
}
