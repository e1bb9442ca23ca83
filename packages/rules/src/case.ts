import type { Configuration, Edge, EdgeOf, Facts, Settings, Step, Warning } from '@kascade/api';
import type { Reason } from './reasons.ts';

/** All that a rule may look at. */
export interface Case {
  facts: Facts;
  configuration: Configuration;
  settings: Settings;
}

/** An object's own facts, without its neighbours. */
export type Subject = Pick<
  Facts,
  | 'object'
  | 'workspacePath'
  | 'namespaceLabels'
  | 'source'
  | 'copy'
  | 'formerUses'
  | 'found'
  | 'occupant'
  | 'hidden'
  | 'controller'
>;

/** Whether a SyncRequest or `autoSync` asks for this. */
export const isRequested = ({ facts, configuration }: Case, what: 'prune' | 'replace' | 'force'): boolean =>
  facts.request?.[what] === true || configuration.set?.spec.autoSync?.[what] === true;

export const edgesOf = <Type extends Edge['type']>({ edges }: Pick<Facts, 'edges'>, type: Type): EdgeOf<Type>[] =>
  edges?.filter((edge): edge is EdgeOf<Type> => edge.type === type) ?? [];

/** A step, with its reason in full. */
export type ReasonedStep = Step & Reason;

export const none = (reason: Reason): ReasonedStep => ({ action: 'none', ...reason });

/** A rule's answer. */
export interface Verdict {
  step: ReasonedStep;
  /** What to tell the tenant. */
  warning?: Warning;
  /** When the same facts will get another answer. */
  recheckAt?: string;
}
