import { flag, milliseconds } from '@kascade/runtime';
import { Option } from 'commander';
import { command } from '../command.ts';
import { operatorFlags } from '../operator/flags.ts';
import type { SyncFlags } from '../operator/sync.ts';
import { print } from '../output.ts';

const exitCodes = { Succeeded: 0, Failed: 1, Held: 2, Running: 3 };

const repeatable = (syntax: string, description: string) =>
  new Option(syntax, `${description}; may be repeated`).argParser((value, earlier: string[] = []) => [
    ...earlier,
    value,
  ]);

export const syncCommand = () =>
  command('sync', {
    description: 'make a SyncRequest for what is out of sync in a set, and follow it',
    flags: [
      new Option('--prune', 'delete strays'),
      new Option('--replace', 'update by PUT'),
      new Option('--force', 're-create a copy whose update is refused; with --replace, without trying one'),
      new Option('--adopt', "take over objects that stand in a copy's place, and retained copies"),
      new Option('--dry-run', 'show what the request would do, and write nothing'),
      repeatable('-n, --namespace <name>', 'only sources in this namespace'),
      repeatable('--kind <kind>', 'only sources of this kind, such as Job'),
      repeatable('--name <name>', 'only sources of this name'),
      flag('--timeout <duration>', 'stop following after this long without progress', milliseconds).default(
        60_000,
        '1m',
      ),
      ...operatorFlags(),
    ],
    examples: [
      'sync databases --prune --dry-run',
      'sync databases --prune',
      'sync jobs --force -n team-a --name backup',
    ],
    exitCodes: '0 succeeded; 1 failed, or error; 2 what is left is held; 3 still running at the time-out',
  })
    .argument('<set>')
    .action(async (set: string, flags: SyncFlags) => {
      const { previewSync, renderPreview, renderSync, sync } = await import('../operator/sync.ts');
      if (flags.dryRun) return print(flags, await previewSync(set, flags), renderPreview);
      const report = await sync(set, flags);
      print(flags, report, renderSync);
      process.exitCode = exitCodes[report.phase];
    });
