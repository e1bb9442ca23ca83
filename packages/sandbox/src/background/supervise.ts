import { spawn } from 'node:child_process';
import { rmSync } from 'node:fs';
import { atExit } from '../at-exit.ts';
import { stopProcesses } from '../process.ts';
import { startSandbox } from '../sandbox.ts';
import { askSupervisor, takeOrders } from './control.ts';
import { furnish } from './furnish.ts';
import type { Report, SandboxPlan } from './plan.ts';

/** Resolves once the report is sent, or if nobody listens any more. */
const report = (message: Report) => new Promise((resolve) => process.send?.(message, resolve));

/** Should this process be killed outright, its pipe closes, and a shell kills the process group that it led. */
function guardAgainstOrphans(): void {
  const guard = spawn('/bin/sh', ['-c', `read _; kill -KILL -${process.pid}`], { stdio: ['pipe', 'ignore', 'ignore'] });
  guard.unref();
}

/**
 * The body of the detached process that owns a sandbox. It stops when it is told to, and also when the process that
 * started it goes away without having sent a message, which is the order to stay.
 */
export async function supervise(plan: SandboxPlan): Promise<void> {
  const { dir } = plan;
  const stopping = new AbortController();
  const stop = async (code: number): Promise<never> => {
    stopping.abort();
    await stopProcesses();
    process.exit(code);
  };
  const abandon = () => stop(1);
  process.once('disconnect', abandon).once('message', () => process.off('disconnect', abandon));
  if (!process.connected) return abandon();
  guardAgainstOrphans();

  let markUp = (_: string) => {};
  const up = new Promise<string>((resolve) => {
    markUp = resolve;
  });
  const progress = (line: string) => void report({ type: 'progress', line });
  try {
    if (!(await takeOrders(dir, (order) => (order === 'stop' ? stop(0) : up)))) {
      await report({ type: 'up', plan: JSON.parse(`${await askSupervisor(dir, 'describe')}`), already: true });
      return stop(0);
    }
    if (plan.temporary) atExit(() => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }));
    await furnish(await startSandbox({ dir, kcp: plan.kcp, progress, signal: stopping.signal }), plan, progress);
    markUp(JSON.stringify(plan));
    await report({ type: 'up', plan, already: false });
  } catch (error) {
    if (stopping.signal.aborted) return;
    await report({ type: 'failed', message: (error as Error).message });
    await stop(1);
  }
}
