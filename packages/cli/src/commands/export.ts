import { pipeline } from 'node:stream/promises';
import type { Entry } from '@kascade/operations/journal';
import { command } from '../command.ts';
import { type JournalFlags, journalFlags } from '../journal/flags.ts';
import { progress } from '../output.ts';
import { counted, oneLine } from '../wording.ts';

/** Shows progress, and what cannot be exported. */
async function* reporting(entries: AsyncIterable<Entry>): AsyncGenerator<Entry> {
  const shown = progress();
  let events = 0;
  for await (const entry of entries) {
    if (entry.type === 'event' && ++events % 1000 === 0) shown.update(`exported ${counted(events, 'event')}`);
    if ('problem' in entry) {
      console.error(`kascade: ${entry.where}: ${oneLine(entry.problem)}`);
      process.exitCode = 2;
    }
    yield entry;
  }
  shown.done();
  console.error(`Exported ${counted(events, 'event')}.`);
}

export const exportCommand = () =>
  command('export', {
    description: 'write the journal to standard output as JSON Lines, with the configurations that it cites',
    flags: journalFlags(),
    examples: ['export --set databases --since 24h > incident.jsonl', 'export job/backup -n team-a > backup.jsonl'],
    exitCodes: '0 exported, 1 failed, 2 exported without what could not be read',
  })
    .argument('[object]', 'KIND/NAME, as on the source')
    .action(async (object: string | undefined, flags: JournalFlags) => {
      const { exportLines, selectionOf } = await import('@kascade/operations/journal');
      const { withJournal } = await import('../journal/open.ts');
      const { agent, namespace, workspace, set } = flags;
      const [since, until] = [flags.since, flags.until].map((time) => (time === undefined ? time : new Date(time)));
      await withJournal(flags, selectionOf(flags, object), (entries, journalBegins) => {
        const filter = { object, namespace, workspace, set, since, until };
        const about = { agent, exportedAt: new Date(), journalBegins, filter };
        return pipeline(exportLines(about, reporting(entries)), process.stdout, { end: false });
      });
    });
