import { createInterface } from 'node:readline';
import type { OutputFlags } from './output.ts';

export type Consent = 'given' | 'refused' | 'not-asked';

/** The end of input, and Ctrl-C, are a no. */
function confirm(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    terminal.on('close', () => resolve(false));
    terminal.question(`${question} [y/N] `, (answer) => {
      resolve(/^y(es)?$/i.test(answer.trim()));
      terminal.close();
    });
  });
}

/** Shows what an action will do, and asks unless `--yes` was given. */
export async function askConsent(
  flags: OutputFlags & { yes?: boolean },
  shown: string,
  question: string,
): Promise<Consent> {
  if (flags.output === 'table') console.log(`${shown}\n`);
  if (flags.yes) return 'given';
  if (!process.stdin.isTTY) return 'not-asked';
  // The question is on stderr, and must not come without what it is about.
  if (flags.output === 'json' || !process.stdout.isTTY) console.error(`${shown}\n`);
  return (await confirm(question)) ? 'given' : 'refused';
}
