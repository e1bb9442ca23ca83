import type { Restoration } from '@kascade/operations';
import { counted } from '../wording.ts';
import type { ActionWords } from './attempts.ts';
import { objectTable, shortName } from './layout.ts';

const notesOn = ({ neededBy, sourceUid, rejoins, alsoReleases }: Restoration): string =>
  [
    neededBy && `needed by ${shortName(neededBy)}`,
    sourceUid && 'its terminating source is let go first',
    alsoReleases && `also lets go of ${counted(alsoReleases.length, 'terminating source')} without a copy`,
    !rejoins && 'no set wants the source, so its copy will be retained',
  ]
    .filter(Boolean)
    .join('; ');

export const restoreWords: ActionWords<Restoration> = {
  verb: 'restore',
  done: 'Restored',
  count: (shown) => counted(shown.length, 'source'),
  nothing: 'No copy has lost its source.',
  table: (shown) => objectTable(shown, ['COPY', 'NOTE'], (row) => [row.standing, notesOn(row)]),
  question: (shown) => `Make ${counted(shown.length, 'source')} again, under your own credentials?`,
  leftToDo: (restored) =>
    objectTable(
      restored.filter(({ rejoins }) => !rejoins),
      ['STILL RETAINED'],
      () => ['no set wants the source. Once one selects it, kascade sync --adopt links the two'],
    ),
};
