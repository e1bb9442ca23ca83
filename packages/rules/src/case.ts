import type { Configuration, Facts, Settings, Step, Warning } from '@kascade/api';

/** All that a rule may look at. */
export interface Case {
  facts: Facts;
  configuration: Configuration;
  settings: Settings;
}

/** Whether a SyncRequest or `autoSync` asks for this. */
export const isRequested = ({ facts, configuration }: Case, what: 'prune' | 'replace' | 'force'): boolean =>
  facts.request?.[what] === true || configuration.set?.spec.autoSync?.[what] === true;

/** A rule's answer: the step, and what to tell the tenant. */
export interface Verdict {
  step: Step;
  warning?: Warning;
}
