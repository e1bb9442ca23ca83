import { inboxOf, objectRowsOf } from '@kascade/operations';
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
  const context = { live, bus, readOnly, rows: live.cached(objectRowsOf), inbox: live.cached(inboxOf) };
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
