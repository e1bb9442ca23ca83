import type { CopySetSpec } from '@kascade/api';
import type { Agent } from '../agent/agent.ts';
import type { Random } from '../world/random.ts';
import type { World } from '../world/world.ts';

/** What one history is about. With everything at once, most of it would only ever wait. */
export interface Themes {
  related: boolean;
  containers: boolean;
  order: boolean;
  grace: boolean;
  options: boolean;
  owners: boolean;
  setEdits: boolean;
  versions: boolean;
  faults: boolean;
  budget: CopySetSpec['deletionBudget'];
}

export interface Scenario {
  world: World;
  agent: Agent;
  themes: Themes;
}

/** Something that a person or a fault does. It returns what it did, in words, or undefined if it found nothing to do. */
export type Act = (scenario: Scenario) => string | undefined;

export const chooseThemes = (random: Random): Themes => ({
  related: random.chance(0.6),
  containers: random.chance(0.3),
  order: random.chance(0.4),
  grace: random.chance(0.4),
  options: random.chance(0.5),
  owners: random.chance(0.3),
  setEdits: random.chance(0.4),
  versions: random.chance(0.2),
  faults: random.chance(0.5),
  budget: random.maybe(0.25, { max: 1 + random.below(4), per: '20s', scope: random.pick('set', 'tenant') } as const),
});

/** For the log. */
export const inBrief = (value: unknown): string =>
  JSON.stringify(value)
    .replace(/"filler-\d+",|"|[\w.]+\.(dev|io)\//g, '')
    .replace(/apiVersion:v1,/g, '');
