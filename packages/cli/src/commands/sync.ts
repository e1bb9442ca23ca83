import { formatIssues, type Requested, SyncRequestSpec } from '@kascade/api';
import { flag, milliseconds } from '@kascade/runtime';
import { Option } from 'commander';
import { command } from '../command.ts';
import { type OperatorFlags, operatorFlags } from '../operator-flags.ts';
import { print, progress } from '../output.ts';
import { withConnection } from '../with-connection.ts';
import { oneLine } from '../wording.ts';

interface SyncFlags extends OperatorFlags, Requested {
  namespace?: string[];
  workspace?: string[];
  kind?: string[];
  name?: string[];
  dryRun?: boolean;
  timeout: number;
}

const exitCodes = { Succeeded: 0, Failed: 1, Held: 2, Running: 3 };

const repeatable = (syntax: string, description: string) =>
  new Option(syntax, `${description}; may be repeated`).argParser((value, earlier: string[] = []) => [
    ...earlier,
    value,
  ]);

function specOf(set: string, flags: SyncFlags): SyncRequestSpec {
  const { prune, replace, force, adopt, namespace: namespaces, workspace: workspaces, kind, name } = flags;
  const selector = (namespaces ?? workspaces ?? kind ?? name) && {
    namespaces,
    workspaces,
    resourceTypes: kind,
    resourceNames: name,
  };
  const { data, error } = SyncRequestSpec.safeParse({ set, selector, prune, replace, force, adopt });
  if (error) throw new Error(`no such request can be made: ${formatIssues(error)}`);
  return data;
}

async function dryRun(spec: SyncRequestSpec, flags: SyncFlags): Promise<void> {
  const { previewSync, surveyTarget } = await import('@kascade/operations');
  const { renderPreview } = await import('../render/sync.ts');
  const preview = await withConnection(flags, (connection) =>
    surveyTarget(connection, { set: spec.set }, (snapshot) => previewSync(snapshot, spec)),
  );
  for (const warning of preview.warnings) console.error(`Warning: ${oneLine(warning)}`);
  print(flags, preview, renderPreview);
}

async function request(spec: SyncRequestSpec, flags: SyncFlags): Promise<void> {
  const { Client } = await import('@kascade/kube');
  const { followSync, startSync } = await import('@kascade/operations');
  const { renderSync } = await import('../render/sync.ts');
  const meter = progress();
  const connection = { ...flags, service: Client.from(flags), onProgress: meter.update };
  const started = await startSync(connection, spec);
  if (flags.output === 'table') console.log(`Made the SyncRequest ${started.request}.`);
  const report = await followSync(connection, started, flags.timeout).finally(meter.done);
  print(flags, report, () => renderSync(report, spec.selector));
  process.exitCode = exitCodes[report.phase];
}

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
      repeatable('--workspace <path>', 'on kcp: only sources in this workspace, by path or cluster name'),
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
    .action((set: string, flags: SyncFlags) => (flags.dryRun ? dryRun : request)(specOf(set, flags), flags));
