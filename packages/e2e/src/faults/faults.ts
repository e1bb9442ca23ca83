import { setTimeout as sleep } from 'node:timers/promises';
import { type Sandbox, serviceNames } from '@kascade/sandbox';
import { type Fleet, replicasOf } from './fleet.ts';
import { Random } from './random.ts';
import type { SetEditor } from './set-editor.ts';
import type { Writer } from './writer.ts';

export interface Fault {
  kind: string;
  /** Faults with one target take turns. Others overlap. */
  target: string;
  /** Returns once the target is back. */
  inflict(): Promise<void>;
}

export interface Victims {
  sandbox: Sandbox;
  fleet: Fleet;
  writer: Writer;
  editor: SetEditor;
  /** Gains the time of each kill of the service cluster's API server. */
  outages: number[];
  echo: { repeat(random: Random, ms: number): Promise<void> };
}

/** One fault of each kind. */
function deck({ sandbox, fleet, writer, editor, outages, echo }: Victims, random: Random, longestMs: number): Fault[] {
  const fault = (
    kind: string,
    target: string,
    maxMs: number,
    inflict: (ms: number, target: string) => Promise<void>,
  ) => {
    const ms = random.between(0.05, 1) * Math.min(maxMs, longestMs);
    return { kind, target, inflict: () => inflict(ms, target) };
  };
  const { nats } = sandbox;
  const repeats = new Random(random.between(0, 1), 'repeats');
  return [
    ...serviceNames.flatMap((service) => [
      fault(`kill ${service}`, random.pick(replicasOf(service)), 12_000, (ms, name) => fleet.kill(name, ms)),
      // At the longest, past a watcher's lease and an executor's deadline.
      fault(`pause ${service}`, random.pick(replicasOf(service)), 30_000, (ms, name) => fleet.pause(name, ms)),
    ]),
    ...(['source', 'service'] as const).map((side) =>
      fault(`restart ${side} API server`, side, 2000, async (ms) => {
        await writer.betweenWrites(() => {
          if (side === 'service') outages.push(Date.now());
          return sandbox[side].stopApiServer();
        });
        await sleep(ms);
        await sandbox[side].startApiServer();
      }),
    ),
    fault('restart NATS', 'nats', 3000, async (ms) => {
      await nats.stop();
      await sleep(ms);
      await nats.start();
    }),
    fault('wipe NATS', 'nats', 0, nats.wipe),
    fault('repeat messages', 'echo', 12_000, (ms) => echo.repeat(repeats, ms)),
    fault('delay messages', random.pick(serviceNames.flatMap(replicasOf)), 12_000, (ms, name) =>
      fleet.delayMessages(name, ms),
    ),
    fault("mistype the primaries' version", 'sets', 12_000, (ms) => editor.mistypeVersion(ms)),
    fault("narrow the primaries' set", 'sets', 20_000, (ms) => editor.narrow(ms)),
    fault("upgrade the primaries' CRD", 'sets', 6000, (ms) => editor.upgradeKind(ms)),
  ];
}

/** The faults of a run, dealt from shuffled decks, so that every kind comes once before any comes again. */
export function dealFaults(victims: Victims, seed: number, count: number, longestMs: number): Fault[] {
  const random = new Random(seed, 'faults');
  const faults: Fault[] = [];
  while (faults.length < count) faults.push(...random.shuffled(deck(victims, random, longestMs)));
  return faults.slice(0, count);
}
