import type { ReactNode } from 'react';
import { addressOf } from '../../objects/addresses.ts';
import { nameOf } from '../../objects/object-name.tsx';
import type { ReportOf } from '../../server/request.ts';
import { Age, TimeLeft } from '../../ui/time.tsx';
import type { Tone } from '../../ui/tone.ts';
import { capitalized, counted } from '../../ui/words.ts';

type Overview = ReportOf<'overview'>;
export type SetSummary = Overview['sets'][number];

/** Something that needs a person, and where to deal with it. */
export interface Concern {
  tone: Tone;
  title: string;
  detail: ReactNode;
  link?: { text: string; to: string };
}

const inbox = { text: 'Open the inbox', to: '/inbox' };

function* ofAgent({ watchers, holds, scheduled }: Overview): Iterable<Concern> {
  if (watchers.problem) yield { tone: 'warning', title: 'The watchers cannot be counted', detail: watchers.problem };
  if (watchers.count === 0) {
    const detail = "Nothing is copied or deleted, and answers wait. Check the agent's pods.";
    yield { tone: 'danger', title: 'No watcher is running', detail };
  }
  if (holds.count > 0) {
    const title = `${counted(holds.count, 'hold waits', 'holds wait')} for an answer`;
    const detail = (
      <>
        Across {counted(holds.tenants, 'tenant')}.{' '}
        {holds.first && (
          <>
            The oldest has waited <Age since={holds.first} />.
          </>
        )}
      </>
    );
    yield { tone: 'warning', title, detail, link: inbox };
  }
  if (scheduled.first) {
    const title = `${counted(scheduled.count, 'copy is', 'copies are')} scheduled for deletion`;
    const detail = (
      <>
        Across {counted(scheduled.tenants, 'tenant')}. The next goes <TimeLeft until={scheduled.first} />, unless it is
        restored or retained.
      </>
    );
    yield { tone: 'info', title, detail, link: inbox };
  }
}

function* ofSet({ name, ready, message, budget, counts, failure, slowest }: SetSummary): Iterable<Concern> {
  const { failing = 0, stray = 0, hidden = 0 } = counts;
  const objects = (status: string) => ({ text: 'Review', to: addressOf('/objects', { set: name, status }) });
  if (!ready) yield { tone: 'danger', title: `The set ${name} is not ready`, detail: capitalized(message) };
  if (budget?.exhausted) {
    const tenants = budget.tenants?.filter(({ exhausted }) => exhausted).length;
    const whose = tenants ? ` of ${counted(tenants, 'tenant')}` : '';
    const detail = `It allows ${budget.max} per ${budget.per}. Further deletions${whose} are held until somebody approves.`;
    yield { tone: 'danger', title: `A deletion budget of ${name} is exhausted`, detail, link: inbox };
  }
  if (failing > 0) {
    const title = `${counted(failing, 'object is', 'objects are')} failing in ${name}`;
    const detail = failure && `${nameOf(failure.object)}: ${failure.reason}`;
    yield { tone: 'danger', title, detail, link: objects('failing') };
  }
  if (slowest?.since) {
    const title = `A deletion in ${name} has not finished`;
    const waits = slowest.waits.map((wait) => wait.message).join('; ') || 'its dependents';
    const detail = (
      <>
        {nameOf(slowest.object)} has waited <Age since={slowest.since} /> for {waits}.
      </>
    );
    yield { tone: 'warning', title, detail, link: { text: 'Review', to: addressOf('/objects/one', slowest.object) } };
  }
  if (hidden > 0) {
    const title = `${counted(hidden, 'source')} in ${name} cannot be seen`;
    const detail = 'A kind, a workspace or a claim is missing. The copies stay as they are.';
    yield { tone: 'warning', title, detail, link: objects('hidden') };
  }
  if (stray > 0) {
    const title = `${counted(stray, 'stray')} in ${name}`;
    const detail = 'A stray is a copy that no source wants. It stays until it is pruned, restored or retained.';
    yield { tone: 'warning', title, detail, link: objects('stray') };
  }
}

const gravity: Tone[] = ['danger', 'warning', 'info'];

export const concernsOf = (overview: Overview): Concern[] =>
  [...ofAgent(overview), ...overview.sets.flatMap((set) => [...ofSet(set)])].sort(
    (a, b) => gravity.indexOf(a.tone) - gravity.indexOf(b.tone),
  );
