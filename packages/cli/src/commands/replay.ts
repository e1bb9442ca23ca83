import { flag, integer } from '@kascade/runtime';
import { Option } from 'commander';
import { command } from '../command.ts';
import { type JournalFlags, journalFlags } from '../journal/flags.ts';
import { type OutputFlags, outputFlag, print, printable, progress } from '../output.ts';
import { counted } from '../wording.ts';

interface Flags extends JournalFlags, OutputFlags {
  with?: string;
  object?: string;
  limit: number;
}

const exitCodes = { same: 0, different: 1, damaged: 2, failed: 3 };

async function run(file: string | undefined, flags: Flags): Promise<number> {
  const { withJournal } = await import('../journal/open.ts');
  const { Replay } = await import('../journal/replay.ts');
  const { drawReplay, summarizeReplay } = await import('../journal/replay-report.ts');
  const { selectionOf } = await import('../journal/selection.ts');
  const { WhatIf } = await import('../journal/what-if.ts');
  const { readSet } = await import('../read-sets.ts');

  const whatIf = flags.with === undefined ? undefined : new WhatIf(await readSet(flags.with, flags.set), flags.limit);
  const replay = new Replay(flags.limit, whatIf);
  const shown = progress();
  await withJournal({ ...flags, file }, selectionOf(flags, flags.object), async (entries) => {
    for await (const entry of entries) {
      replay.take(entry);
      if (replay.events % 1000 === 0) shown.update(`replayed ${counted(replay.events, 'event')}, up to ${entry.where}`);
    }
  }).finally(shown.done);
  whatIf?.finish();
  // A misspelled name must not pass for a journal without differences. A quiet hour may.
  const named = flags.object ?? flags.set ?? flags.namespace ?? flags.workspace;
  if (named !== undefined && replay.events === 0 && replay.damage.count === 0)
    throw new Error('no event matches: check --object, --set, --namespace, --workspace and the times');
  if (whatIf?.decisions === 0 && replay.damage.count === 0) {
    throw new Error(
      `no Decision here is of a set named ${whatIf.set.metadata.name}: check metadata.name and the filters`,
    );
  }

  print(flags, summarizeReplay(replay), () => drawReplay(replay));
  if (replay.differences.count > 0 || replay.tampering.count > 0) return exitCodes.different;
  if (replay.damage.count > 0) return exitCodes.damaged;
  return whatIf?.changes.count ? exitCodes.different : exitCodes.same;
}

export const replayCommand = () =>
  command('replay', {
    description: 'decide the journal again, or under another set, and show the differences; writes nothing',
    flags: [
      new Option('--with <file>', 'a CopySet: show what it would have done in place of the set of its name'),
      new Option('--object <kind/name>', 'only this object'),
      flag('--limit <count>', 'how many findings of each sort to list; all are counted', integer(1, 1e6)).default(100),
      ...journalFlags(),
      outputFlag(),
    ],
    examples: ['replay --since 24h', 'replay incident.jsonl --with databases.yaml'],
    exitCodes: '0 no difference, 1 differences or tampering, 2 damage, 3 could not replay',
  })
    .argument('[file]', 'an export, or - for standard input (default: the journal on NATS)')
    .exitOverride(({ exitCode }) => process.exit(exitCode && exitCodes.failed))
    .action(async (file: string | undefined, flags: Flags) => {
      process.exitCode = await run(file, flags).catch((error: Error) => {
        console.error(`kascade: ${printable(error.message)}`);
        return exitCodes.failed;
      });
    });
