import type { Result } from './outcome.ts';

type Data = Record<string, string>;
type Because = { reason: string };
/** What went wrong, in the words of a server or of the network. */
type Problem = { problem: string };

const code = <Parameters extends [] | [Data]>(result: Result, words: (...data: Parameters) => string) => ({
  result,
  words,
});

/**
 * Every way in which a step can end: its result, the data that go with it, and the words that are made of them.
 * Journals hold these names, so never rename one.
 */
const codes = {
  NothingToDo: code('nothing', ({ reason }: Because) => reason),

  Created: code('done', ({ place }: { place: string }) => `created ${place}`),
  Applied: code('done', ({ reason }: Because) => `applied: ${reason}`),
  Replaced: code('done', ({ reason }: Because) => `replaced by PUT: ${reason}`),
  Recreated: code(
    'done',
    ({ propagation, reason }: Because & { propagation: string }) =>
      `deleted the copy (${propagation}) to re-create it: ${reason}`,
  ),
  Marked: code('done', ({ reason }: Because) => reason),
  Adopted: code('done', ({ reason }: Because) => reason),
  Retained: code('done', ({ reason }: Because) => `the copy is retained: ${reason}`),
  Scheduled: code('done', ({ at, reason }: Because & { at: string }) => `the copy is scheduled for ${at}: ${reason}`),
  LeftAsStray: code('done', ({ reason }: Because) => `the copy is a stray: ${reason}`),
  Deleted: code('done', (data: { place: string; propagation: string }) => deleted(data)),
  DeletionBegun: code('done', (data: { place: string; propagation: string }) => `${deleted(data)}; it is terminating`),
  DeletedAndReleased: code(
    'done',
    (data: { place: string; propagation: string }) => `${deleted(data)}, and released the source`,
  ),
  Released: code('done', ({ reason }: Because) => `released the source: ${reason}`),
  StatusSent: code('done', () => 'sent the status back'),
  StatusReplaced: code('done', ({ manager }: { manager: string }) => `sent the status back, over that of ${manager}`),
  StatusWithheld: code('nothing', () => "the status is not sent back until the copy has this source's content"),
  StatusCopied: code('done', () => 'copied the status'),
  SentBack: code('done', () => 'sent back to the source side'),
  Withdrawn: code('done', () => 'removed from the source side (background)'),

  Held: code(
    'held',
    ({ step, policy, reason }: Because & { step: string; policy: string }) =>
      `the ${step} is held until an operator approves it: ${policy}; ${reason}`,
  ),

  // A server found a precondition broken.
  Conflict: code('stale', ({ problem }: Problem) => problem),
  NotFound: code('stale', ({ problem }: Problem) => problem),

  // A guard did.
  ConfigurationChanged: code('stale', () => 'the configuration has changed'),
  SetChanged: code('stale', () => 'it belongs to another set now'),
  RequestWithdrawn: code('stale', () => 'the SyncRequest has been withdrawn'),
  EndpointGone: code('stale', () => 'the endpoint has left the slice'),
  SourceReturned: code('stale', () => 'the source is there again'),
  SourceGone: code('stale', () => 'the source has gone'),
  SourceReplaced: code('stale', () => 'the source has been replaced'),
  SourceDeleted: code('stale', () => 'the source has been deleted'),
  SourceChanged: code('stale', () => 'the source has changed'),
  SourceReleased: code('stale', () => 'the source is released already'),
  CopyExists: code('stale', () => 'the source has a copy'),
  CopyGone: code('stale', () => 'the copy has gone'),
  CopyChanged: code('stale', () => 'the copy has changed'),
  CopyTerminating: code('stale', () => 'the copy is terminating'),
  OriginalChanged: code('stale', () => 'the original has changed'),
  KindTerminating: code('stale', () => "the source's CRD is being deleted"),
  ClaimNarrowed: code('stale', ({ plural }: { plural: string }) => `the workspace does not show all of its ${plural}`),
  NamespaceTerminating: code('stale', () => 'its namespace is terminating, so its primaries go first'),
  StillUsed: code('stale', ({ reason }: Because) => `by a fresh list, ${reason}`),
  HoldsCopy: code('stale', ({ copy }: { copy: string }) => `it still holds the copy ${copy}, which has to go first`),
  EvidenceOld: code(
    'stale',
    () => 'the executor may not list its neighbours, and what the watcher saw of them is too old',
  ),
  NotDue: code('stale', ({ at }: { at: string }) => `by the executor's clock it is not ${at} yet`),
  SourceMayBeBack: code('stale', () => 'its workspace or its kind is there again'),
  BudgetSpent: code('stale', () => 'the deletion budget is spent'),

  Refused: code('refused', ({ problem }: Problem) => problem),
  UpdateRefused: code(
    'refused',
    ({ advice, problem }: Problem & { advice: string }) => `${advice}. The refusal: ${problem}`,
  ),
  ContentInvalid: code(
    'refused',
    ({ problem }: Problem) =>
      `no option gets past this, since a new copy would be refused too. The refusal: ${problem}`,
  ),
  ReplacementRefused: code(
    'refused',
    ({ problem }: Problem) => `the copy is not re-created, since its replacement would be refused: ${problem}`,
  ),
  StatusRefused: code(
    'refused',
    ({ fields, problem }: Problem & { fields: string }) =>
      `the status is sent back, but the source does not take all of its ${fields}. The refusal: ${problem}`,
  ),
  UpdatesFrozen: code(
    'refused',
    ({ problem }: Problem) =>
      `the service cluster refuses every update of the copy, so it stays as it is. The refusal: ${problem}`,
  ),
  NotTheAuthorsChange: code(
    'refused',
    ({ problem }: Problem) =>
      `the copy is not re-created, since the source's author has changed nothing that it holds. The refusal: ${problem}`,
  ),
  MappingFailed: code('refused', ({ problem }: Problem) => problem),
  PlaceTaken: code(
    'refused',
    ({ place }: { place: string }) => `the copy is not re-created, since ${place} exists already`,
  ),
  NotTheTenants: code(
    'refused',
    ({ place }: { place: string }) =>
      `${place} is not adopted: its namespace is shared, and nothing shows that it is this tenant's; kascade sync --adopt would take it over`,
  ),
  OwnedByOther: code(
    'refused',
    ({ place }: { place: string }) => `${place} is not adopted: its owner may be the copy of another tenant's source`,
  ),
  NotSentBack: code(
    'refused',
    ({ object, reason }: Because & { object: string }) => `${object} is not sent back: ${reason}`,
  ),
  ScopeMismatch: code(
    'refused',
    ({ kind, scope, side }: { kind: string; scope: string; side: string }) =>
      `${kind} is ${scope} on the ${side}, and not on the other side: give its CRD the same scope on both, or name the kind in copyAs`,
  ),

  RequestFailed: code('failed', ({ problem }: Problem) => problem),
  KindMissing: code('failed', ({ problem }: Problem) => problem),
  ChecksTooSlow: code(
    'failed',
    () => 'both APIs take over a second to answer, so no check is fresh enough for a DELETE',
  ),
  FlagsDiffer: code('failed', ({ flag }: { flag: string }) => `the watcher and the executor differ in ${flag}`),
  MalformedDecision: code('failed', ({ missing }: { missing: string }) => `the Decision has no ${missing}`),
};

const deleted = ({ place, propagation }: Data) => `deleted ${place} (${propagation})`;

export type OutcomeCode = keyof typeof codes;

/** A code followed by the data that it takes, if any. */
export type CodeAndData = { [Code in OutcomeCode]: [Code, ...Parameters<(typeof codes)[Code]['words']>] }[OutcomeCode];

export interface Coded {
  code: OutcomeCode;
  data?: Data;
}

export const coded = (...[code, data]: CodeAndData): Coded => ({ code, data });

export const resultOfCode = (code: OutcomeCode): Result => codes[code].result;

export const wordsOfCode = ({ code, data }: Coded): string => (codes[code].words as (data?: Data) => string)(data);
