import { inboxItemOf, mostUrgentFirst, objectRowOf, withFailures } from '@kascade/operations';
import { answerCalls } from './answers.ts';
import type { Context } from './context.ts';
import { historyCalls } from './history.ts';
import { listCalls } from './lists.ts';
import { objectCalls } from './object.ts';
import { overviewCalls } from './overview.ts';
import { syncCalls } from './sync.ts';
import { whatIfCalls } from './what-if.ts';

/** All that the pages can ask for. They take their types from here. */
export function callsOf({ live, bus, readOnly }: Omit<Context, 'rows' | 'inbox'>) {
  const rows = live.perObject(objectRowOf);
  const inboxItems = live.perObject(inboxItemOf);
  const context: Context = {
    live,
    bus,
    readOnly,
    rows: () => withFailures(rows(), live.snapshot),
    inbox: () => mostUrgentFirst(inboxItems()),
  };
  return {
    ...overviewCalls(context),
    ...listCalls(context),
    ...objectCalls(context),
    ...historyCalls(context),
    ...answerCalls(context),
    ...syncCalls(context),
    ...whatIfCalls(context),
  };
}

export type Calls = ReturnType<typeof callsOf>;
