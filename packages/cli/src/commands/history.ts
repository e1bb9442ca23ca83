import { pipeline } from 'node:stream/promises';
import type { Problem } from '@kascade/operations/journal';
import { InvalidArgumentError, Option } from 'commander';
import { command } from '../command.ts';
import { type JournalFlags, journalFlags } from '../journal/flags.ts';
import { outputFlag } from '../output.ts';
import type { HistoryOptions } from '../render/history.ts';
import { oneLine } from '../wording.ts';

const steps =
  'create update replace recreate delete schedule hold keep release adopt mark status send-back withdraw none';

function parseSteps(text: string, earlier: string[] = []): string[] {
  const given = text.split(',').map((step) => step.trim().toLowerCase());
  if (given.every((step) => steps.split(' ').includes(step))) return [...earlier, ...given];
  throw new InvalidArgumentError(`choose from: ${steps}`);
}

function reportDamage({ where, problem }: Problem): void {
  console.error(`kascade: ${where}: ${oneLine(problem)}`);
  process.exitCode = 2;
}

export const historyCommand = () =>
  command('history', {
    description: "show what was seen, decided and done: one object's timeline, also after it is gone, or everyone's",
    flags: [
      new Option('--step <steps>', `only these steps, separated by commas: ${steps}`).argParser(parseSteps),
      new Option('-f, --follow', 'go on showing steps as they end').conflicts('file'),
      new Option('-v, --verbose', 'show every request and every retry'),
      new Option('--file <path>', 'read an export instead of NATS'),
      ...journalFlags(),
      outputFlag(),
    ],
    examples: ['history job/backup -n team-a', 'history --set databases --step delete,recreate --since 2h'],
    exitCodes: '0 shown; 1 error; 2 shown, but some of the journal is damaged',
  })
    .argument('[object]', 'KIND/NAME, as on the source')
    .action(async (object: string | undefined, flags: JournalFlags & HistoryOptions & { file?: string }) => {
      const { renderHistory } = await import('../render/history.ts');
      const { withJournal } = await import('../journal/open.ts');
      const { selectionOf } = await import('@kascade/operations/journal');
      await withJournal(flags, selectionOf(flags, object), async (entries, horizon) => {
        if (horizon && Date.parse(horizon) > (flags.since ?? 0)) {
          console.error(`The journal begins at ${horizon}. Before that, only deletion history is kept.\n`);
        }
        await pipeline(renderHistory(entries, flags, reportDamage), process.stdout, { end: false });
      });
    });
