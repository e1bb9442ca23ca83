import { DATABASE_VERSIONS } from '../world/kinds.ts';
import type { Act, Scenario } from './scenario.ts';

const durationIn = ({ world }: Scenario) => world.random.pick(100, 3000, 15_000);

function disturbWatch(scenario: Scenario, how: 'lag' | 'fail'): string | undefined {
  const { watches, names } = scenario.agent.watcher.reflection;
  const [index, ms] = [scenario.world.random.below(watches.length), durationIn(scenario)];
  watches[index]?.[how](ms);
  return names[index] && `let the watch of ${names[index]} ${how} for ${ms} ms`;
}

export const lagWatch: Act = (scenario) => disturbWatch(scenario, 'lag');
export const failWatch: Act = (scenario) => disturbWatch(scenario, 'fail');

export const restartWatcher: Act = (scenario) => {
  const ms = durationIn(scenario);
  scenario.agent.restartWatcher(ms);
  return `stop the watcher for ${ms} ms`;
};

export const upsetExecutor: Act = (scenario) => {
  const ms = durationIn(scenario);
  scenario.agent.unreliableUntil = scenario.world.clock.now + ms;
  return `for ${ms} ms, let Decisions come late or twice, and writes fail`;
};

/** For a while, one side serves Databases in one version, or in none. */
export const stopServing: Act = (scenario) => {
  const { world, agent } = scenario;
  const side = world.random.pick('source', 'service');
  const serve = (versions: readonly string[]) => {
    world[side].databaseVersions = versions;
    for (const watch of agent.watcher.reflection.watches) watch.followVersion();
  };
  const [versions, ms] = [
    world.random.pick<string[]>([], [world.random.pick(...DATABASE_VERSIONS)]),
    durationIn(scenario),
  ];
  serve(versions);
  world.clock.after(ms, () => serve(DATABASE_VERSIONS));
  return `for ${ms} ms, let the ${side} side serve Databases in [${versions}]`;
};
