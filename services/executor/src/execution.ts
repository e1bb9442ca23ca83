import type { Decision, Facts, Outcome, Place, Result, Warning } from '@kascade/api';
import type { Catalog, SetEntry } from '@kascade/inventory';
import type { Client, KubeObject, Target } from '@kascade/kube';

/** What all executions share: reads that begin after they are asked for, and the budgets. */
export interface Shared {
  readCatalog(): Promise<Catalog>;
  readDefinition(definition: Target): Promise<KubeObject | undefined>;
  readRequest(name: string): Promise<KubeObject | undefined>;
  /** False if the budget has run out. */
  spend(set: string, copyUid: string): Promise<boolean>;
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
  verified?: { at: number; source: KubeObject | undefined; set: SetEntry | undefined };
  left: Outcome['left'];
}

/** How a step ended. */
export interface StepResult {
  result: Result;
  message: string;
  /** Where an update came to more than an apply. */
  action?: 'replace' | 'recreate';
  /** Try again although nothing failed. */
  retry?: boolean;
  /** For the tenant. `once` tells this occasion from others with the same words. */
  event?: Warning & { once?: string; normal?: boolean };
  /** A hold that was there already. */
  repeated?: boolean;
}

/** A precondition of the Decision no longer holds. */
export class Stale extends Error {}

export const sourceTarget = ({ facts: { object } }: Execution): Target => object;

export const copyTarget = ({ facts: { object } }: Execution, place: Place): Target => ({
  apiVersion: object.apiVersion,
  kind: object.kind,
  ...place,
});

/** For what the Decision's own step implies. Its absence means that the Decision is malformed. */
export function required<Value>(value: Value | undefined, what: string): Value {
  if (value === undefined) throw new Stale(`the Decision has no ${what}`);
  return value;
}
