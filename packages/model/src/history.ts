import { failWatch, lagWatch, restartWatcher, stopServing, upsetExecutor } from './actors/faults.ts';
import { approve, approveAll, giveOwner, loseCopy, purge, retain, runOperator } from './actors/provider.ts';
import { type Act, chooseThemes, type Scenario, type Themes } from './actors/scenario.ts';
import { editSet, makeSet, removeSet } from './actors/sets.ts';
import { edit, forceOut, make, makeSource, remove, removeContainer, removeEverything } from './actors/tenants.ts';
import { Agent } from './agent/agent.ts';
import { missedWakeUp, staleInventory } from './agent/consistency.ts';
import { Checker, type Finding } from './checker/checker.ts';
import { checkRest } from './checker/rest.ts';
import { DATABASES_CRD, identity, NAMESPACES } from './world/kinds.ts';
import { World } from './world/world.ts';

const ROUNDS = 3;
const ACTS_PER_ROUND = 25;
/** Several grace periods, since one may follow another. */
const REST_MS = 20 * 60_000;

export interface Result {
  deletions: number;
  finding: Finding | undefined;
  log: string[];
}

/** Each act as often as its weight says. */
function deckOf(themes: Themes): Act[] {
  const weights: [Act, number, theme?: unknown][] = [
    [make, 16],
    [remove, 10],
    [edit, 6],
    [removeEverything, 1],
    [approve, 2],
    [forceOut, 1, themes.faults],
    [loseCopy, 1, themes.faults],
    [retain, 1, themes.options || themes.grace],
    [purge, 2, themes.grace],
    [giveOwner, 4, themes.owners],
    [removeContainer, 2, themes.containers],
    [makeSet, 2, themes.setEdits],
    [editSet, 3, themes.setEdits],
    [removeSet, 1, themes.setEdits],
    [stopServing, 2, themes.versions],
    [lagWatch, 3, themes.faults],
    [failWatch, 2, themes.faults],
    [restartWatcher, 1, themes.faults],
    [upsetExecutor, 3, themes.faults],
  ];
  return weights.flatMap(([act, weight, theme = true]) => (theme ? Array(weight).fill(act) : []));
}

/** Returns whether there was anything to do. */
function play(scenario: Scenario, act: Act): boolean {
  const done = act(scenario);
  if (done) scenario.world.note(done);
  return done !== undefined;
}

function furnish(scenario: Scenario): void {
  const { service, random } = scenario.world;
  service.create('Namespace', { name: identity.agentNamespace });
  for (const name of NAMESPACES) play(scenario, () => makeSource(scenario, 'Namespace', undefined, name));
  play(scenario, () => makeSource(scenario, 'CustomResourceDefinition', undefined, DATABASES_CRD));
  if (!scenario.themes.containers || random.chance(0.3))
    service.create('CustomResourceDefinition', { name: DATABASES_CRD });
  play(scenario, makeSet);
}

async function comeToRest({ world, agent }: Scenario, checker: Checker): Promise<void> {
  await world.clock.advance(REST_MS);
  if (!world.clock.idle) checker.report('no rest', '', 'the agent is still at work, long after the last disturbance');
  const missed = missedWakeUp(agent.watcher);
  if (missed) checker.report(...missed);
  checkRest(world, checker, [...agent.watcher.reports.values()]);
}

async function playRound(scenario: Scenario, checker: Checker, last: Act[]): Promise<void> {
  const { world, agent, themes } = scenario;
  const deck = deckOf(themes);
  const acts = [
    ...Array(12).fill(make),
    ...Array.from({ length: ACTS_PER_ROUND }, () => world.random.any(deck)),
    ...last,
  ];
  for (const act of acts) {
    if (checker.finding) return;
    if (play(scenario, act)) await world.clock.advance(world.random.pick(0, 0, 3, 8, 50, 500, 3000, 12_000));
  }
  await comeToRest(scenario, checker);
  const stale = world.random.chance(0.4) && (await staleInventory(world, agent.watcher));
  if (stale) checker.report(...stale);
  while (!checker.finding && play(scenario, approveAll)) await comeToRest(scenario, checker);
}

/** Generates and judges the history of one seed. It ends at the first finding. */
export function runHistory(seed: number): Promise<Result> {
  const world = new World(seed);
  return world.clock.asSystemClock(async () => {
    const checker: Checker = new Checker(world, () => agent.current);
    const agent = new Agent(world, checker);
    const scenario = { world, agent, themes: chooseThemes(world.random) };
    checker.start();
    runOperator(world);
    furnish(scenario);
    agent.start();
    for (let round = 1; round <= ROUNDS && !checker.finding; round++)
      await playRound(scenario, checker, round === ROUNDS ? [removeEverything] : []);
    return { deletions: checker.deletions, finding: checker.finding, log: world.log };
  });
}
