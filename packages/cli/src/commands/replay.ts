import { flag, integer } from '@kascade/runtime';
import { Option } from 'commander';
import { command } from '../command.ts';
import { type JournalFlags, journalFlags } from '../journal/flags.ts';
import { type OutputFlags, outputFlag, print, printable, progress } from '../output.ts';

interface Flags extends JournalFlags, OutputFlags {
  with?: string;
  object?: string;
  limit: number;
}

const exitCodes = { same: 0, different: 1, damaged: 2, failed: 3 };

async function run(file: string | undefined, flags: Flags): Promise<number> {
  const { withJournal } = await import('../journal/open.ts');
  const { replay, selectionOf } = await import('@kascade/operations/journal');
  const { parseOneSet } = await import('@kascade/operations/documents');
  const { fileName, readDocuments } = await import('../read-documents.ts');
  const { drawReplay } = await import('../render/replay.ts');

  const set =
    flags.with === undefined
      ? undefined
      : parseOneSet(await readDocuments(flags.with), fileName(flags.with), flags.set);
  const meter = progress();
  const report = await withJournal({ ...flags, file }, selectionOf(flags, flags.object), (entries) =>
    replay(entries, { with: set, limit: flags.limit, onProgress: meter.update }),
  ).finally(meter.done);
  const { whatIf } = report;
  // A misspelled name must not pass for a journal without differences. A quiet hour may.
  const named = flags.object ?? flags.set ?? flags.namespace ?? flags.workspace;
  if (named !== undefined && report.events === 0 && report.damage.count === 0)
    throw new Error('no event matches: check --object, --set, --namespace, --workspace and the times');
  if (whatIf?.decisions === 0 && report.damage.count === 0) {
    throw new Error(`no Decision here is of a set named ${whatIf.set}: check metadata.name and the filters`);
  }

  print(flags, report, drawReplay);
  if (report.differences.count > 0 || report.tampering.count > 0) return exitCodes.different;
  if (report.damage.count > 0) return exitCodes.damaged;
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
