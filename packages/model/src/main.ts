import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { integer } from '@kascade/runtime';
import { explain } from './explain.ts';
import { runHistory } from './history.ts';

const PROGRESS_EVERY = 250;

async function main(): Promise<number> {
  const { values } = parseArgs({
    options: {
      seed: { type: 'string', default: String(randomInt(2 ** 30)) },
      deletions: { type: 'string', default: '1000000' },
      show: { type: 'boolean', default: false },
    },
  });
  const [first, goal] = (['seed', 'deletions'] as const).map((flag) => {
    const { data, error } = integer(0, 2 ** 31).safeParse(values[flag]);
    if (error) throw new Error(`--${flag}: ${error.issues[0]?.message}`);
    return data;
  }) as [number, number];

  let [histories, deletions, findings] = [0, 0, 0];
  const summary = () => {
    const { user, system } = process.cpuUsage();
    const rate = Math.round(deletions / ((user + system) / 1e6));
    return `from seed ${first}: ${histories} histories, ${deletions} deletions (${rate} per CPU second), ${findings} findings`;
  };
  do {
    const seed = first + histories++;
    const result = await runHistory(seed);
    deletions += result.deletions;
    if (values.show) console.log(result.log.join('\n'));
    if (result.finding) {
      findings++;
      console.log(`${explain(seed, result)}\n`);
    }
    if (histories % PROGRESS_EVERY === 0) console.error(summary());
  } while (deletions < goal && !values.show);
  console.log(summary());
  return findings > 0 ? 1 : 0;
}

process.exitCode = await main().catch((error) => {
  console.error(`model: ${error.message}`);
  return 2;
});
