import { execFileSync } from 'node:child_process';
import { cpus, totalmem } from 'node:os';
import { flag, integer } from '@kascade/runtime';
import { ensureServers } from '@kascade/sandbox';
import Table from 'cli-table3';
import { Command, Option } from 'commander';
import { delayed } from './delayed.ts';
import { drain } from './drain.ts';
import { executors } from './executors.ts';
import { fairness } from './fairness.ts';
import { type Figure, isMet, type Sample } from './figure.ts';
import { growth } from './growth.ts';
import { kcp } from './kcp.ts';
import { median } from './timing.ts';
import { unselected } from './unselected.ts';
import { watchers } from './watchers.ts';

const measures = { drain, delayed, watchers, unselected, growth, fairness, executors, kcp };
type Name = keyof typeof measures;
const names = Object.keys(measures) as Name[];

const flags = new Command('npm run bench --')
  .description('Measures Kascade against a bare client. The tables go to stderr, and JSON to stdout.')
  .addOption(new Option('--only <measures...>', 'default: all but kcp').choices(names))
  .option('--kcp', 'measure on real kcp instead (KCP_BIN, or kcp on PATH)')
  .addOption(flag('--runs <count>', 'runs to take the median of', integer(1, 20)).default(3))
  .addOption(flag('--percent <size>', 'scales the numbers of objects, for a quick look', integer(1, 1000)).default(100))
  .parse()
  .opts<{ only?: Name[]; kcp?: boolean; runs: number; percent: number }>();

function tableOf(figures: Figure[]): string {
  const table = new Table({
    head: ['Measure', 'Result', 'Value', 'Target', 'Met'],
    style: { head: [], border: [], compact: true },
  });
  for (const figure of figures) {
    const { measure, result, value, target } = figure;
    const aim = 'atLeast' in target ? `≥ ${target.atLeast}` : `≤ ${target.atMost}`;
    table.push([measure, result, value.toFixed(2), aim, isMet(figure) ? 'yes' : 'no']);
  }
  return table.toString();
}

/** Prints each sample as it comes. A measure that fails keeps what it has, and does not stop the others. */
async function take(name: Name): Promise<Sample[]> {
  const started = performance.now();
  const say = (text: string) =>
    console.error(`${name}, ${((performance.now() - started) / 1000).toFixed(0)} s: ${text}`);
  const taken: Sample[] = [];
  say('starting');
  await measures[name]
    .sample({
      runs: flags.runs,
      size: (count) => Math.ceil((count * flags.percent) / 100),
      onSample(sample) {
        taken.push(sample);
        const values = Object.entries(sample).map(([key, value]) => `${key}=${Number(value.toPrecision(4))}`);
        say(values.join(' '));
      },
    })
    .catch((error: Error) => {
      say(`failed: ${error.stack}`);
      process.exitCode = 1;
    });
  return taken;
}

if (process.platform !== 'linux') throw new Error('The benchmark reads /proc, so it needs Linux.');
const { natsServer } = await ensureServers();
const machine = {
  cpu: cpus()[0]?.model,
  cores: cpus().length,
  memoryGiB: Math.round(totalmem() / 2 ** 30),
  node: process.version,
  nats: execFileSync(natsServer, ['--version'], { encoding: 'utf8' }).trim().split(' ').at(-1),
};
console.error(JSON.stringify(machine));

const samples: Partial<Record<Name, Sample[]>> = {};
const figures: Figure[] = [];
for (const name of flags.only ?? names.filter((it) => (it === 'kcp') === Boolean(flags.kcp))) {
  const taken = await take(name);
  const found = measures[name].figures((key) => median(taken.flatMap((sample) => sample[key] ?? [])), taken);
  console.error(tableOf(found));
  samples[name] = taken;
  figures.push(...found);
}

const judged = figures.map((figure) => ({ ...figure, met: isMet(figure) }));
console.log(JSON.stringify({ machine, figures: judged, samples }, undefined, 2));
