import { consoleAddress, consoleLog, shellWord } from '@kascade/sandbox';
import type { Guide } from './guide.ts';
import { applyExample, showFates } from './workload.ts';

/** The last scene of a tour whose sandbox stays: it leaves something to answer. */
export async function fillInbox(guide: Guide): Promise<void> {
  guide.scene('Your turn');
  guide.say('The tenant makes the StatefulSet again, and deletes it again. This time the answer is yours.');
  const databases = await applyExample(guide, 'hold', ['orders'], { apiVersion: 'apps/v1', kind: 'StatefulSet' });
  await guide.onSource('-n hold delete statefulset orders --wait=false');
  await showFates(guide, databases, [['terminating', 'held', 'present']]);
}

export const consoleGuide = (dir: string): string =>
  `Its console is at this address, which works once. The next is then in ${shellWord(consoleLog(dir))}.\n\n  ${consoleAddress(dir)}`;
