import { Option } from 'commander';
import { command } from '../command.ts';
import { type OperatorFlags, operatorFlags } from '../operator-flags.ts';
import { print } from '../output.ts';
import { withConnection } from '../with-connection.ts';

export const detachCommand = () =>
  command('detach', {
    description: "before an uninstall: suspend the sets, keep every copy, take the agent's finalizers off",
    flags: [new Option('--hand-back', "put api-syncagent's finalizer in the place of the agent's"), ...operatorFlags()],
    examples: ['detach --agent eu --source-kubeconfig source.kubeconfig'],
    exitCodes: '0 detached; 1 error; 2 there is no set, or something could not be reached',
  }).action(async (flags: OperatorFlags & { handBack?: boolean }) => {
    const { detach } = await import('@kascade/operations');
    const { renderDetach } = await import('../render/detach.ts');
    const report = await withConnection(flags, (connection) => detach(connection, flags));
    print(flags, report, renderDetach);
    if (report.unreached.length > 0 || report.sets.length === 0) process.exitCode = 2;
  });
