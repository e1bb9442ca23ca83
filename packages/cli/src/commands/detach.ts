import { command } from '../command.ts';
import { operatorFlags } from '../operator/flags.ts';
import type { OperatorFlags } from '../operator/survey.ts';
import { print } from '../output.ts';

export const detachCommand = () =>
  command('detach', {
    description: "before an uninstall: suspend the sets, keep every copy, take the agent's finalizers off",
    flags: operatorFlags(),
    examples: ['detach --agent eu --source-kubeconfig source.kubeconfig'],
    exitCodes: '0 detached; 1 error; 2 there is no set, or something could not be reached',
  }).action(async (flags: OperatorFlags) => {
    const { detach, renderDetach } = await import('../operator/detach.ts');
    const report = await detach(flags);
    print(flags, report, renderDetach);
    if (report.unreached.length > 0 || report.sets.length === 0) process.exitCode = 2;
  });
