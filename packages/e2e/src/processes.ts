import { runProgram } from './command.ts';

async function living(): Promise<{ pid: number; group: number; args: string }[]> {
  const { stdout } = await runProgram('ps', ['-A', '-ww', '-o', 'pid=,pgid=,stat=,args=']);
  return stdout.split('\n').flatMap((line) => {
    const [pid, group, state, ...args] = line.trim().split(/\s+/);
    return !state || state.startsWith('Z') ? [] : [{ pid: Number(pid), group: Number(group), args: args.join(' ') }];
  });
}

/** The supervisor of the one sandbox that is up under a directory, and the command lines in its process group. */
export async function processesOf(dir: string): Promise<{ supervisor: number; running(): Promise<string[]> }> {
  const found = (await living()).find(({ args }) => args.includes(`sandbox supervise {"dir":"${dir}/`));
  if (!found) throw new Error(`no sandbox is up under ${dir}`);
  return {
    supervisor: found.pid,
    running: async () => (await living()).filter(({ group }) => group === found.pid).map(({ args }) => args),
  };
}
