import { fileURLToPath } from 'node:url';
import type { Fields, Manifest } from '@kascade/kube';
import { ensureServers } from '@kascade/sandbox';
import { parseAllDocuments } from 'yaml';
import { type Finished, runProgram } from './command.ts';

export const CHART = fileURLToPath(new URL('../../../deploy/chart', import.meta.url));

export async function helm(args: string[], values?: Fields): Promise<Finished> {
  const binaries = await ensureServers({ helm: true });
  return runProgram(binaries.helm ?? 'helm', values ? [...args, '--values', '-'] : args, {
    input: JSON.stringify(values),
  });
}

/** What `helm template` makes of these values. */
export async function render(values: Fields, namespace = 'kascade-system', flags: string[] = []): Promise<Manifest[]> {
  const { code, stdout, stderr } = await helm(
    ['template', 'kascade', CHART, '--namespace', namespace, ...flags],
    values,
  );
  if (code !== 0) throw new Error(stderr);
  return parseAllDocuments(stdout).flatMap((document) => document.toJS() ?? []);
}
