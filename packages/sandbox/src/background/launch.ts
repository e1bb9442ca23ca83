import { spawn } from 'node:child_process';
import { on, once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { SANDBOX_RECORD } from '../install/find-on-path.ts';
import { askSupervisor } from './control.ts';
import type { Report, SandboxPlan } from './plan.ts';

/** A sandbox under a supervisor of its own. It ends with this process, unless it is kept. */
export interface Launched {
  /** Resolves when it is ready, with whether it was up before. */
  ready(progress: (line: string) => void): Promise<{ already: boolean }>;
  keep(): Promise<void>;
  /** Resolves when its processes have ended. */
  stop(): Promise<void>;
}

/** This process's environment, less the settings of whatever agent it was pointed at. */
export const neutralEnvironment = (): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^KASCADE_(?!CACHE_DIR$|LOG_LEVEL$)/.test(name)));

/** Refuses a directory whose files would be overwritten, or whose data belongs to the other kind of source. */
function claimDirectory({ dir, kcp }: SandboxPlan): void {
  if (dir.includes(delimiter)) throw new Error(`${dir} has a "${delimiter}", which PATH and KUBECONFIG cannot hold`);
  const record = join(dir, SANDBOX_RECORD);
  const kind = kcp ? 'kcp' : 'kubernetes';
  if (!existsSync(record)) {
    const own = ['env', 'bin/kubectl', 'bin/kascade', 'source', 'service', 'source.kubeconfig', 'service.kubeconfig'];
    const taken = own.find((name) => existsSync(join(dir, name)));
    if (taken) throw new Error(`${dir} is no sandbox, and its ${taken} would be overwritten. Choose another directory`);
  } else if (existsSync(join(dir, 'source')) && readFileSync(record, 'utf8') !== kind) {
    throw new Error(`the sandbox in ${dir} was made ${kcp ? 'without' : 'with'} --kcp. Choose another directory`);
  }
  mkdirSync(join(dir, 'logs'), { recursive: true });
  writeFileSync(record, kind);
}

export function launchSandbox(plan: SandboxPlan): Launched {
  const { dir, entry } = plan;
  claimDirectory(plan);
  const logFile = join(dir, 'logs', 'supervisor.log');
  const log = openSync(logFile, 'a');
  const supervisor = spawn(process.execPath, [entry, 'sandbox', 'supervise', JSON.stringify(plan)], {
    detached: true,
    env: neutralEnvironment(),
    stdio: ['ignore', log, log, 'ipc'],
  });
  closeSync(log);
  const reports = on(supervisor, 'message', { close: ['disconnect'] }) as AsyncIterable<[Report]>;
  const exited = once(supervisor, 'exit');
  const disconnect = () => supervisor.connected && supervisor.disconnect();

  return {
    async ready(progress) {
      for await (const [report] of reports) {
        if (report.type === 'progress') {
          progress(report.line);
        } else if (report.type === 'failed') {
          await exited;
          throw new Error(report.message);
        } else if (report.plan.services !== plan.services) {
          const how = report.plan.services ? 'with' : 'without';
          throw new Error(`the sandbox in ${dir} is up ${how} its services. Take it down first`);
        } else {
          return report;
        }
      }
      throw new Error(`the sandbox stopped before it was ready: see ${logFile}`);
    },
    async keep() {
      await new Promise((resolve) => supervisor.send('stay', resolve));
      disconnect();
      supervisor.unref();
    },
    async stop() {
      disconnect();
      await exited;
    },
  };
}

/** Returns, once its processes have ended, whether a sandbox was running there. */
export const stopSandboxIn = async (dir: string): Promise<boolean> => (await askSupervisor(dir, 'stop')) !== undefined;
