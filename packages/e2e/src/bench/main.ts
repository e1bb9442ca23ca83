import { cpus, totalmem } from 'node:os';
import { flag, integer } from '@kascade/runtime';
import Table from 'cli-table3';
import { Command, Option } from 'commander';
import { drain, kcp } from './drain.ts';
import { executors } from './executors.ts';
import { fairness } from './fairness.ts';
import { type Figure, isMet, type Sample } from './figure.ts';
import { growth } from './growth.ts';
import { median } from './timing.ts';

const measures = { drain, growth, fairness, executors, kcp };
type Name = keyof typeof measures;

const flags = new Command('npm run bench --')
  .description('Measures Kascade against a bare client. The table goes to stderr, and JSON to stdout.')
  .addOption(new Option('--only <measures...>', 'default: all but kcp').choices(Object.keys(measures)))
  .option('--kcp', 'measure on real kcp instead (KCP_BIN, or kcp on PATH)')
  .addOption(flag('--runs <count>', 'runs to take the median of', integer(1, 20)).default(3))
  .addOption(flag('--percent <size>', 'scales the numbers of objects, for a quick look', integer(1, 1000)).default(100))
  .parse()
  .opts<{ only?: Name[]; kcp?: boolean; runs: number; percent: number }>();

const chosen: Name[] = flags.only ?? (flags.kcp ? ['kcp'] : ['drain', 'growth', 'fairness', 'executors']);
const samples: Partial<Record<Name, Sample[]>> = {};
const figures: Figure[] = [];

for (const name of chosen) {
  const taken: Sample[] = [];
  samples[name] = taken;
  console.error(`${name}: starting`);
  await measures[name].sample({
    runs: flags.runs,
    size: (count) => Math.ceil((count * flags.percent) / 100),
    onSample(sample) {
      taken.push(sample);
      const values = Object.entries(sample).map(([key, value]) => `${key}=${Number(value.toPrecision(4))}`);
      console.error(`${name}: run ${taken.length} of ${flags.runs}: ${values.join(' ')}`);
    },
  });
  figures.push(...measures[name].figures((key) => median(taken.map((sample) => sample[key] ?? Number.NaN)), taken));
}

const table = new Table({
  head: ['Measure', 'Result', 'Value', 'Target', 'Met'],
  style: { head: [], border: [], compact: true },
});
for (const figure of figures) {
  const { measure, result, value, target } = figure;
  table.push([
    measure,
    result,
    value.toFixed(2),
    'atLeast' in target ? `≥ ${target.atLeast}` : `≤ ${target.atMost}`,
    isMet(figure) ? 'yes' : 'no',
  ]);
}
console.error(table.toString());

const machine = {
  cpu: cpus()[0]?.model,
  cores: cpus().length,
  memoryGiB: Math.round(totalmem() / 2 ** 30),
  node: process.version,
};
console.log(
  JSON.stringify(
    { machine, figures: figures.map((figure) => ({ ...figure, met: isMet(figure) })), samples },
    undefined,
    2,
  ),
);
