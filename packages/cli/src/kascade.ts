#!/usr/bin/env node
import { Command } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { approveCommand } from './commands/approve.ts';
import { consoleCommand } from './commands/console.ts';
import { crdsCommand } from './commands/crds.ts';
import { demoCommand } from './commands/demo.ts';
import { detachCommand } from './commands/detach.ts';
import { diffCommand } from './commands/diff.ts';
import { explainCommand } from './commands/explain.ts';
import { exportCommand } from './commands/export.ts';
import { historyCommand } from './commands/history.ts';
import { importCommand } from './commands/import.ts';
import { planCommand } from './commands/plan.ts';
import { purgeCommand } from './commands/purge.ts';
import { replayCommand } from './commands/replay.ts';
import { restoreCommand } from './commands/restore.ts';
import { retainCommand } from './commands/retain.ts';
import { runCommand } from './commands/run.ts';
import { sandboxCommand } from './commands/sandbox.ts';
import { statusCommand } from './commands/status.ts';
import { syncCommand } from './commands/sync.ts';
import { syncagentCommand } from './commands/syncagent.ts';
import { printable } from './output.ts';
import { withImpliedCommand } from './syncagent/flags.ts';

const program = new Command('kascade').description(manifest.description).version(manifest.version);
for (const command of [
  demoCommand(),
  sandboxCommand(),
  importCommand(),
  runCommand(),
  syncagentCommand(),
  consoleCommand(),
  statusCommand(),
  explainCommand(),
  diffCommand(),
  planCommand(),
  syncCommand(),
  approveCommand(),
  retainCommand(),
  restoreCommand(),
  purgeCommand(),
  detachCommand(),
  historyCommand(),
  exportCommand(),
  replayCommand(),
  crdsCommand(),
]) {
  program.addCommand(command);
}

// A reader that stops early, such as head, is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? undefined : 1));

await program.parseAsync(withImpliedCommand(process.argv.slice(2)), { from: 'user' }).catch((error: Error) => {
  console.error(`kascade: ${printable(error.message)}`);
  process.exit(1);
});
