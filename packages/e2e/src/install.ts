import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runProgram } from './command.ts';

const CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url));

async function npm(...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await runProgram('npm', [...args, '--ignore-scripts', '--offline', '--no-audit']);
  if (code !== 0) throw new Error(`npm ${args.join(' ')} failed: ${stderr}`);
  return stdout.trim();
}

/** Packs the checkout as it is built, and installs it under `prefix`. Returns the path of its `kascade`. */
export async function installPackage(prefix: string): Promise<string> {
  mkdirSync(prefix, { recursive: true });
  const file = await npm('pack', CHECKOUT, '--pack-destination', prefix, '--loglevel=error');
  await npm('install', '--global', '--prefix', prefix, join(prefix, file));
  return join(prefix, 'bin', 'kascade');
}
