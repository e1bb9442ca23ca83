import { mkdtempSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { launchSandbox } from '@kascade/sandbox';
import { sandboxGuide } from '../sandbox-guide.ts';
import { consoleGuide, fillInbox } from './console.ts';
import { writeExamples } from './examples.ts';
import { Guide } from './guide.ts';
import { scenes } from './scenes.ts';

/** Plays every scene on a sandbox of its own. With `keep` that stays up, also after a scene that failed. */
export async function giveTour({ keep }: { keep: boolean }): Promise<void> {
  const dir = resolve(mkdtempSync(join(tmpdir(), 'kascade-demo-')));
  const sandbox = launchSandbox({
    dir,
    entry: `${process.argv[1]}`,
    services: true,
    kcp: false,
    temporary: true,
    console: keep,
  });
  const interrupted = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    process.on(signal, async () => {
      interrupted.abort();
      await sandbox.stop();
      process.exit(128 + constants.signals[signal]);
    });
  }

  let staying = false;
  try {
    console.log('Kascade copies objects from a source to a service cluster, and lets policy decide every deletion.');
    console.log('This tour runs on real servers. Every table is read back from them.\n');
    writeExamples(dir);
    await sandbox.ready(console.log);
    staying = keep;
    const guide = new Guide(dir, interrupted.signal);
    for (const scene of scenes) await scene(guide);
    if (keep) await fillInbox(guide);
    else console.log('\nThat was the tour. With --keep, the sandbox stays up to play on.');
  } catch (error) {
    if (!interrupted.signal.aborted) throw error;
  } finally {
    if (staying && !interrupted.signal.aborted) {
      await sandbox.keep();
      console.log(`\n${sandboxGuide({ dir, services: true })}\n\n${consoleGuide(dir)}`);
    } else {
      await sandbox.stop();
    }
  }
}
