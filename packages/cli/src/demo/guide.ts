import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { Client } from '@kascade/kube';
import { neutralEnvironment, waitFor } from '@kascade/sandbox';
import { colour, printable, table } from '../output.ts';

const indent = (text: string) => text.trimEnd().replace(/^(?=.)/gm, '    ');

/** What a scene is played with: a voice, a shell in the sandbox, and its two clusters. */
export class Guide {
  readonly source: Client;
  readonly service: Client;
  #scenes = 0;

  constructor(
    private readonly dir: string,
    private readonly signal: AbortSignal,
  ) {
    this.source = Client.from({ kubeconfig: join(dir, 'source.kubeconfig') });
    this.service = Client.from({ kubeconfig: join(dir, 'service.kubeconfig') });
  }

  scene(title: string): void {
    console.log(`\n${colour.bold(`${++this.#scenes}. ${title}`)}`);
  }

  say(...lines: string[]): void {
    console.log(`\n${lines.join('\n')}\n`);
  }

  /** Runs a line exactly as it is shown, and fails unless it exits with `code`. Returns its output. */
  async run(line: string, { show = false, code = 0 } = {}): Promise<string> {
    console.log(colour.cyan(`  $ ${line}`));
    const env = { ...neutralEnvironment(), KUBECACHEDIR: join(this.dir, 'kubectl-cache') };
    const output = await new Promise<string>((resolve, reject) => {
      const options = { cwd: this.dir, env, signal: this.signal, timeout: 60_000 };
      const child = execFile('/bin/sh', ['-c', `. ./env && exec ${line}`], options, (_, stdout, stderr) => {
        if (child.exitCode === code) resolve(stdout);
        else reject(new Error(`"${line}" ended with ${child.exitCode ?? child.signalCode}:\n${stdout}${stderr}`));
      });
    });
    if (show) console.log(indent(printable(output)));
    return output;
  }

  onSource = (words: string): Promise<string> => this.run(`kubectl --kubeconfig source.kubeconfig ${words}`);

  until: <Value>(what: string, check: () => Promise<Value>) => ReturnType<typeof waitFor<Value>> = (what, check) =>
    waitFor(what, check, { signal: this.signal });

  /** Reads rows until they are the expected ones, and prints what it read last. Fails if they never are. */
  async readBack(head: string[], read: () => Promise<string[][]>, expected: string[][]): Promise<void> {
    let rows: string[][] = [];
    const matches = async () => {
      rows = await read();
      return JSON.stringify(rows) === JSON.stringify(expected);
    };
    try {
      await this.until(`the clusters to show ${expected.map((row) => row.join(' | ')).join('; ')}`, matches);
    } finally {
      if (!this.signal.aborted) console.log(`\n${indent(table(head, rows))}`);
    }
  }
}
