import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Sandbox, startSandbox, waitFor } from '@kascade/sandbox';
import { equip } from '../servers.ts';
import { Stage } from '../stage.ts';
import { startEcho } from './echo.ts';
import { type Evidence, gatherEvidence } from './evidence.ts';
import { dealFaults, type Fault } from './faults.ts';
import { Fleet } from './fleet.ts';
import { judgeState } from './judge-state.ts';
import { Load } from './load.ts';
import { Pace } from './pace.ts';
import { PrimaryLoad } from './primary-load.ts';
import { judge, type Report } from './report.ts';
import { SetEditor } from './set-editor.ts';
import { StackLoad } from './stack-load.ts';
import { AGENT, namespaces, primaryNamespaces, stackNamespaces } from './terms.ts';
import { Writer } from './writer.ts';

export interface RunOptions {
  seed: number;
  /** The load goes on until this many copies have followed their source, and the last fault is over. */
  deletions: number;
  faults: number;
  /** Caps how long a fault lasts. */
  longestFaultMs?: number;
  /** Keeps the servers' state, the audit logs and the services' logs. */
  dir?: string;
  progress?: (line: string) => void;
}

const MAX_USERS = 160;
/** An agent that has made no headway for this long is stuck. Its longest time-out and back-off fit in it. */
const STUCK_MS = 120_000;

/** Spreads the faults evenly over the deletions, so that on a machine of any speed each one meets the load. */
async function inflict(faults: Fault[], load: Load, { deletions, progress }: RunOptions): Promise<void> {
  const reach = async (count: number) => {
    while (load.deletions < count) {
      const before = load.deletions;
      await waitFor('any copy to be deleted', () => load.deletions > before, { timeoutMs: 3 * STUCK_MS });
    }
  };
  const turns = new Map<string, Promise<void>>();
  for (const [index, { kind, target, inflict }] of faults.entries()) {
    await reach(((index + 1) * deletions) / (faults.length + 1));
    await turns.get(target);
    progress?.(`fault ${index + 1}, after ${load.deletions} deletions: ${kind} (${target})`);
    const turn = inflict();
    // Its failure is thrown where it is next awaited.
    turn.catch(() => {});
    turns.set(target, turn);
  }
  await Promise.all([...turns.values(), reach(deletions)]);
}

/** The evidence once the agent has caught up, or has had the time to. */
async function settle(gather: () => Promise<Evidence>): Promise<Evidence> {
  for (const started = Date.now(); ; await sleep(1000)) {
    const evidence = await gather();
    if (judgeState(evidence).length === 0 || Date.now() - started > STUCK_MS) return evidence;
  }
}

async function runOn(sandbox: Sandbox, options: RunOptions): Promise<Report> {
  const { seed, deletions, longestFaultMs = Number.POSITIVE_INFINITY, progress } = options;
  const env = { KASCADE_AGENT: AGENT, KASCADE_LOG_LEVEL: 'info' };
  const stage = await Stage.open(await equip(sandbox), { services: [], env });
  const fleet = new Fleet(stage, sandbox);
  const echo = await startEcho(sandbox.nats.url);
  const [enough, over] = [new AbortController(), new AbortController()];
  setMaxListeners(0, enough.signal);
  try {
    await Promise.all([
      fleet.start(),
      ...[...namespaces, ...primaryNamespaces, ...stackNamespaces].map(stage.source.makeNamespace),
    ]);
    const [writer, pace] = [new Writer(), new Pace(enough.signal)];
    const editor = new SetEditor(stage, writer);
    await editor.install();
    const [load, primaries] = [new Load(stage, writer, pace), new PrimaryLoad(stage, writer, editor, pace)];
    const stacks = new StackLoad(stage, writer, pace);
    await Promise.all([primaries.install(), stacks.install()]);
    const outages: number[] = [];
    const faults = dealFaults({ sandbox, fleet, writer, editor, outages, echo }, seed, options.faults, longestFaultMs);

    const loadAndSettle = async () => {
      await Promise.all([
        load.run(seed, Math.min(MAX_USERS, Math.ceil(deletions / 2))),
        primaries.run(seed),
        stacks.run(seed),
        inflict(faults, load, options).then(() => enough.abort()),
      ]);
      progress?.('the load has ended; waiting for the agent to catch up');
      return settle(() => gatherEvidence(stage, editor.kind, { pauses: fleet.pauses, outages }));
    };
    const [evidence] = await Promise.all([
      loadAndSettle().finally(() => over.abort()),
      load.operate(seed, over.signal),
      primaries.operate(seed, over.signal),
    ]);
    fleet.assertRunning();
    const report = judge(evidence);
    // A checker that is shown nothing finds nothing. A killed server loses only the lines of requests in flight.
    if (report.figures.copiesDeleted < load.deletions * 0.9) {
      throw new Error(`the audit log has ${report.figures.copiesDeleted} DELETEs for ${load.deletions} deletions`);
    }
    return report;
  } finally {
    enough.abort();
    over.abort();
    await Promise.all([fleet.close(), echo.close()]);
  }
}

/** Puts an agent under load and faults, on a sandbox of its own, and judges it by what the API servers recorded. */
export async function runFaults(options: RunOptions): Promise<Report> {
  const sandbox = await startSandbox({ dir: options.dir, audit: true, progress: options.progress });
  return runOn(sandbox, options).finally(sandbox.stop);
}
