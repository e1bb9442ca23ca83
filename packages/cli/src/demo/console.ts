import { consoleAddress, consoleLog, shellWord } from '@kascade/sandbox';
import type { Guide } from './guide.ts';
import { applyExample, STATEFUL_SET, showFates } from './workload.ts';

/** The last scene of a tour whose sandbox stays: it leaves something to answer. */
export async function fillInbox(guide: Guide): Promise<void> {
  guide.scene('Your turn');
  guide.say('Two more StatefulSets are deleted. One copy is held, and one scheduled. This time the answers are yours.');
  const held = await applyExample(guide, 'hold', ['orders'], STATEFUL_SET);
  const scheduled = await applyExample(guide, 'undo', ['ledger'], STATEFUL_SET);
  await guide.onSource('-n hold delete statefulset orders --wait=false');
  await guide.onSource('-n undo delete statefulset ledger');
  await showFates(
    guide,
    [...held, ...scheduled],
    [
      ['terminating', 'held', 'present'],
      ['gone', 'scheduled', 'present'],
    ],
  );
}

export const consoleGuide = (dir: string): string =>
  `Its console is at this address, which works once. The next is then in ${shellWord(consoleLog(dir))}.\n\n  ${consoleAddress(dir)}`;
