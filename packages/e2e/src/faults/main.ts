import { randomInt } from 'node:crypto';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { integer } from '@kascade/runtime';
import { stringify } from 'yaml';
import { runFaults } from './run.ts';

function whole(flag: string, text: string, min: number): number {
  const { data, error } = integer(min, 2 ** 31).safeParse(text);
  if (error) throw new Error(`--${flag}: ${error.issues[0]?.message}`);
  return data;
}

async function main(): Promise<number> {
  const { values } = parseArgs({
    options: {
      seed: { type: 'string', default: String(randomInt(2 ** 31)) },
      deletions: { type: 'string', default: '5000' },
      faults: { type: 'string', default: '100' },
      dir: { type: 'string' },
    },
  });
  const plan = {
    seed: whole('seed', values.seed, 0),
    deletions: whole('deletions', values.deletions, 1),
    faults: whole('faults', values.faults, 0),
  };
  if (values.dir && existsSync(values.dir)) throw new Error(`--dir: ${values.dir} exists; name a new directory`);
  const dir = values.dir || mkdtempSync(join(tmpdir(), 'kascade-faults-'));
  const progress = (line: string) => console.error(`${new Date().toISOString()} ${line}`);
  progress(`seed ${plan.seed}; the logs are in ${dir}`);

  const { findings, figures } = await runFaults({ ...plan, dir, progress });
  for (const { check, key, detail } of findings) console.log(`${check}: ${key}: ${detail}`);
  console.log(stringify({ ...plan, seconds: Math.round(process.uptime()), ...figures }));
  if (findings.length > 0) return 1;
  if (!values.dir) rmSync(dir, { recursive: true });
  return 0;
}

// After a failure, the load may still be repeating its writes.
process.exit(
  await main().catch((error) => {
    console.error(`faults: ${error.message}`);
    return 2;
  }),
);
