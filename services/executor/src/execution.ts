import {
  addressOf,
  type CodeAndData,
  type Coded,
  coded,
  type Decision,
  type Facts,
  type Outcome,
  type Place,
  type Warning,
  wordsOfCode,
} from '@kascade/api';
import type { Catalog, SetEntry, Snapshot } from '@kascade/inventory';
import type { Client, KubeObject, Target } from '@kascade/kube';

/** What all executions share: reads that begin after they are asked for, and the budgets. */
export interface Shared {
  readCatalog(): Promise<Catalog>;
  readDefinition(definition: Target): Promise<KubeObject | undefined>;
  readRequest(name: string): Promise<KubeObject | undefined>;
  /** Those who ask under one key share one `read`. */
  readSnapshot(key: string, read: () => Promise<Snapshot>): Promise<Snapshot>;
  /** On kcp: some endpoint has the workspace. */
  isBound(workspace: string): Promise<boolean>;
  /** False if the budget has run out. */
  spend(set: SetEntry, tenant: string, copyUid: string): Promise<boolean>;
}

/** One Decision being carried out. */
export interface Execution {
  agent: string;
  decision: Decision;
  facts: Facts;
  shared: Shared;
  /** The source's own workspace. */
  source: Client;
  service: Client;
  /** What the guards last found, and when they began to look. */
  verified?: { at: number; source: KubeObject | undefined; catalog: Catalog; set: SetEntry | undefined };
  left: Outcome['left'];
}

/** How a step ended. */
export interface StepResult extends Coded {
  /** Where an update came to more than an apply, a hold to an apply, or a container's deletion to less than a DELETE. */
  action?: 'update' | 'replace' | 'recreate' | 'keep';
  /** A part that follows the step, and why it was not done. The next Decision makes up for it. */
  unfinished?: Coded & Pick<NonNullable<Outcome['unfinished']>, 'part'>;
  /** Try again although nothing failed. */
  retry?: boolean;
  /** For the tenant. `once` tells this occasion from others with the same words. */
  event?: Warning & { once?: string; normal?: boolean };
  /** A hold that was there already. */
  repeated?: boolean;
}

/** Ends a step early, as a guard does that finds a precondition broken. The code says with which result. */
export class StepError extends Error {
  readonly coded: Coded;

  constructor(...codeAndData: CodeAndData) {
    super(wordsOfCode(coded(...codeAndData)));
    this.coded = coded(...codeAndData);
  }
}

export const sourceTarget = ({ facts: { object, servedAs } }: Execution): Target =>
  servedAs?.source ? { ...object, apiVersion: servedAs.source } : object;

export function copyTarget({ facts: { object, servedAs } }: Execution, place: Place): Target {
  const address = addressOf(object, place);
  return servedAs?.service ? { ...address, apiVersion: servedAs.service } : address;
}

/** For what the Decision's own step implies. Its absence means that the Decision is malformed. */
export function required<Value>(value: Value | undefined, what: string): Value {
  if (value === undefined) throw new StepError('MalformedDecision', { missing: what });
  return value;
}
