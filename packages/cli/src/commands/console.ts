import { fileURLToPath } from 'node:url';
import type { ConsoleOptions } from '@kascade/console';
import { agentFlags, busFlags, clusterFlags, flag, integer } from '@kascade/runtime';
import { Option } from 'commander';
import { command } from '../command.ts';

/** From the bundle in packages/cli/dist. The pages have a build of their own. */
const PAGES = '../../console-ui/dist';

async function run(flags: Omit<ConsoleOptions, 'pages' | 'onAddress'>): Promise<void> {
  const { runConsole } = await import('@kascade/console');
  let heading = `The console of the agent ${flags.agent}. This address works once, and Ctrl-C ends the console:`;
  const onAddress = (address: string) => {
    console.error(heading);
    console.log(address);
    heading = 'That address has been used. For another browser:';
  };
  const stopping = new AbortController();
  for (const name of ['SIGTERM', 'SIGINT']) process.once(name, () => stopping.abort());
  await runConsole({ ...flags, pages: fileURLToPath(new URL(PAGES, import.meta.url)), onAddress }, stopping.signal);
}

export const consoleCommand = () =>
  command('console', {
    description: 'serve the web console on loopback, with your own credentials',
    flags: [
      // Kubernetes sets KASCADE_PORT in every pod beside a Service named kascade.
      flag('--port <port>', 'where to listen, on 127.0.0.1', integer(0, 65_535))
        .env('KASCADE_CONSOLE_PORT')
        .default(0, 'a free one'),
      new Option('--read-only', 'refuse every answer and sync').default(false),
      ...agentFlags(),
      ...clusterFlags(),
      ...busFlags(),
    ],
    examples: ['console', 'console --read-only --port 8080'],
  }).action(run);
