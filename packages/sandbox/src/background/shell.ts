import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const shellWord = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

/** What a shell may hold from another agent, and would turn commands away from the sandbox. */
const FOREIGN = ['CONTEXT', 'ENDPOINT_SLICE', 'WORKSPACE', 'NAMESPACE']
  .concat(['CREDS', 'USER', 'PASSWORD_FILE', 'CA', 'CERT', 'KEY'].map((name) => `NATS_${name}`))
  .map((name) => `KASCADE_${name}`);

/** Writes `dir/env`, which exports the variables and puts the programs on PATH. */
export function writeEnv(dir: string, variables: Record<string, string>, programs: Record<string, string[]>): void {
  const bin = join(dir, 'bin');
  mkdirSync(bin, { recursive: true });
  for (const [name, words] of Object.entries(programs)) {
    writeFileSync(join(bin, name), `#!/bin/sh\nexec ${words.map(shellWord).join(' ')} "$@"\n`, { mode: 0o755 });
  }
  const lines = [
    `unset ${FOREIGN.join(' ')}`,
    ...Object.entries(variables).map(([name, value]) => `export ${name}=${shellWord(value)}`),
    `export PATH=${shellWord(bin)}:"$PATH"`,
  ];
  writeFileSync(join(dir, 'env'), `${lines.join('\n')}\n`);
}
