import type { Configuration, Facts, ReasonCode, Settings, Warning } from '@kascade/api';
import type { Case, Verdict } from './case.ts';
import { sendsStatusBack, verdictOn } from './decide.ts';
import { problemsOf } from './graph/problems.ts';
import { summarise } from './graph/summary.ts';
import { isHeldFor } from './occupant.ts';
import { type SyncStatus, syncStatusOf } from './reasons.ts';
import { policyOf } from './selection.ts';
import { resolveSettings } from './settings.ts';
import { STUCK_TERMINATING } from './termination.ts';

/** What the policy's answer says of an object, as if its set were not suspended. */
export interface Assessment {
  status: SyncStatus;
  code: ReasonCode;
  /** There is nothing to do and nothing to tell, so it is not worth an Observation. */
  atRest: boolean;
  /** Why it counts as failing, though no step has failed. */
  problem?: Warning;
  /** It waits for a neighbour or for the clock, which is no failure. */
  waiting: boolean;
  /** When the same facts will get another answer. */
  recheckAt?: string;
}

const resting: readonly SyncStatus[] = ['synced', 'unmanaged', 'hidden', 'retained', 'scheduled'];

const waits: readonly ReasonCode[] = [
  'copy-terminating',
  'settling',
  'comes-later',
  'awaits-peers',
  'awaits-lists',
  'awaits-mapping',
  'awaits-primary',
  'awaits-contents',
  'awaits-finalizer',
  'settling-deletions',
  'goes-later',
];

/** The reasons that leave an object as it is until a person acts, and what the failure is called. */
const needPerson: Partial<Record<ReasonCode, string>> = {
  'hidden-with-finalizer': 'SourceHidden',
  'source-may-be-back': 'SourceHidden',
  needed: 'StillNeeded',
};

/** The statuses that a SyncRequest applies to. */
export const isOutOfSync = (status: SyncStatus): boolean =>
  ['pending', 'conflict', 'held', 'stray', 'retained'].includes(status);

/** Most objects are in sync, which takes no setting to tell, so the settings are resolved only if they are read. */
function caseOf(facts: Facts, configuration: Configuration): Case {
  let settings: Settings | undefined;
  return {
    facts,
    configuration,
    get settings() {
      settings ??= resolveSettings(configuration, facts, policyOf(facts) ?? {}).settings;
      return settings;
    },
  };
}

/** A mark on the copy speaks until the step that ends it has been carried out. */
function markedStatus({ facts, configuration }: Case): SyncStatus | undefined {
  const { copy, occupant } = facts;
  if (copy ? copy.hold && !copy.deletedAt : isHeldFor(occupant, facts, configuration)) return 'held';
  return copy?.marks.state === 'retained' ? 'retained' : undefined;
}

function problemOf({ facts }: Case, { step, warning }: Verdict, status: SyncStatus): Warning | undefined {
  // An operator who retained a live source's copy meant the two to stay apart. A source that returns did not.
  const isReturned =
    status === 'retained' && step.code === 'place-taken' && facts.copy?.retainedFrom !== facts.source?.uid;
  if (step.code === 'mapping-failed') return { reason: 'MappingFailed', message: step.reason };
  if (step.code === 'other-kind' && step.action === 'update') return undefined;
  if (status === 'conflict' || isReturned) return { reason: 'NotCopied', message: step.reason };
  const reason = needPerson[step.code];
  if (reason) return { reason, message: step.reason };
  if (warning?.reason === 'Contested' || warning?.reason === STUCK_TERMINATING) return warning;
  const failure = facts.mapped?.statusFailure;
  if (failure) return { reason: 'MappingFailed', message: failure.detail ?? failure.summary };
  return problemsOf(facts)[0];
}

export function assess(observed: Facts, configuration: Configuration): Assessment {
  const given = caseOf(summarise(observed, configuration), configuration);
  const verdict = verdictOn(given);
  const { step, warning, recheckAt } = verdict;
  const status = markedStatus(given) ?? syncStatusOf(step.code);
  const problem = problemOf(given, verdict, status);
  const idle = step.action === 'none' && !warning && !problem && !sendsStatusBack(given, verdict);
  const atRest = idle && status !== 'held' && resting.includes(syncStatusOf(step.code));
  return {
    status,
    code: step.code,
    atRest,
    waiting: step.action === 'none' && waits.includes(step.code),
    problem,
    recheckAt,
  };
}
