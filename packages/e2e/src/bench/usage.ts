import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Sample } from './figure.ts';

/** Linux counts in hundredths of a second. */
const TICK_MS = 10;
/** The share of one core below which the sandbox counts as quiet. */
const QUIET = 0.3;
const QUIET_WITHIN_MS = 60_000;

/** Empty once the process has ended. */
function read(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** The fields after the command's name, which may hold spaces. */
const statOf = (pid: number) => read(pid, 'stat').split(') ').at(-1)?.split(' ').map(Number) ?? [];

export const argumentsOf = (pid: number): string[] => read(pid, 'cmdline').split('\0');

/** A process, and all that it has started. */
export function familyOf(root = process.pid): number[] {
  const pids = readdirSync('/proc').map(Number).filter(Number.isInteger);
  const parents = new Map(pids.map((pid) => [pid, statOf(pid)[1]]));
  const from = (pid: number): number[] => [pid, ...pids.filter((it) => parents.get(it) === pid).flatMap(from)];
  return from(root);
}

/** A service's name, or else the program's. */
export function nameOf(pid: number): string {
  if (pid === process.pid) return 'benchmark';
  const [program = '', , verb, service = ''] = argumentsOf(pid);
  return verb === 'run' ? service : basename(program);
}

function cpuMsOf(pid: number): number {
  const [user = 0, system = 0] = statOf(pid).slice(11, 13);
  return (user + system) * TICK_MS;
}

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** The CPU time that the benchmark's processes take during a task, by name. */
export async function cpuMsDuring<Result>(task: () => Promise<Result>): Promise<[Result, Sample]> {
  const before = familyOf().map((pid) => ({ pid, name: nameOf(pid), ms: cpuMsOf(pid) }));
  const result = await task();
  const used: Sample = {};
  for (const { pid, name, ms } of before) used[name] = (used[name] ?? 0) + Math.max(0, cpuMsOf(pid) - ms);
  return [result, used];
}

export const OWN = ['executor', 'watcher', 'nats-server', 'policy'];
const SERVERS = ['kube-apiserver', 'etcd', 'kcp'];

/** The CPU time of each process for one object, and that of the servers and of Kascade together. */
export function cpuPerObject(prefix: string, used: Sample, count: number): Sample {
  const total = (names: string[]) => sum(names.map((name) => used[name] ?? 0));
  const entries = Object.entries({ ...used, servers: total(SERVERS), own: total(OWN) });
  return Object.fromEntries(entries.map(([name, ms]) => [`${prefix}.${name}`, ms / count]));
}

/** The most resident memory that a process has had. */
export const peakMiBOf = (pid: number): number => Number(/VmHWM:\s+(\d+)/.exec(read(pid, 'status'))?.[1] ?? 0) / 1024;

/** Waits until the servers and the services have worked off whatever came before. */
export async function untilQuiet(): Promise<void> {
  for (let waitedMs = 0; waitedMs < QUIET_WITHIN_MS; waitedMs += 1000) {
    const [, used] = await cpuMsDuring(() => sleep(1000));
    if (sum(Object.values({ ...used, benchmark: 0 })) < QUIET * 1000) return;
  }
  console.error('the sandbox has not come to rest, which may slow the next figure');
}
