import { readFileSync } from 'node:fs';
import { copySetKind } from '@kascade/api';
import { expect, test } from 'vitest';
import { WhatIf } from '../../operations/src/journal/what-if.ts';
import { Timeline } from '../src/render/timeline.ts';

const records = readFileSync(new URL('fixtures/export-v1.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const configurations = records.filter(({ type }) => type === 'configuration');

/** The first pass of the fixture with this object, action and result. */
function pass(name: string, action: string, result = 'done') {
  const outcome = records.find((it) => it.object?.name === name && it.action === action && it.result === result);
  const decision = records.find(({ type, id }) => type === 'decision' && id === outcome.id);
  const { configuration } = configurations.find(({ digest }) => digest === decision.observation.configuration);
  return { id: outcome.id, observation: decision.observation, decision, outcome, configuration };
}

function timelineWith(change = {}) {
  const timeline = new Timeline({});
  for (const { digest, configuration } of structuredClone(configurations)) {
    Object.assign(configuration.set?.spec ?? {}, change);
    timeline.configurations.set(digest, configuration);
  }
  return timeline;
}

test.each([
  ['Replace=always', ['1 refused update would have been sent by PUT']],
  ['Replace=if-apply-failed-for-any-reason', ['1 refused update would have been sent by PUT']],
  ['Replace=never', []],
])('a what-if of %s, on a refused apply that a PUT would have passed', (option, expected) => {
  const { decision, outcome, configuration } = pass('login', 'update', 'refused');
  const calls = [
    { side: 'service', method: 'PATCH', code: 422 },
    { side: 'service', method: 'PUT', code: 200, dryRun: true },
  ];
  const spec = { ...configuration.set.spec, syncOptions: [option] };
  const whatIf = new WhatIf({ ...copySetKind, metadata: { name: 'all' }, spec }, 10);
  whatIf.decision('line 1', decision, configuration);
  whatIf.outcome({ ...outcome, calls });
  expect(whatIf.summary.map(({ text }) => text)).toEqual(expected);
});

test('a pass that ends after an edit of its set does not show the set as changed back', () => {
  const timeline = timelineWith();
  const passes = [
    pass('ledger', 'create'),
    pass('ledger', 'hold', 'held'),
    pass('orders', 'create'),
    pass('ledger', 'delete'),
  ];
  expect(passes.map((it) => timeline.draw(it).includes('of the set all has changed'))).toEqual([
    false,
    true,
    false,
    false,
  ]);
});

test('history names only the standing requests that bear on a step', () => {
  const timeline = timelineWith({ autoSync: { prune: true, replace: true, force: true } });
  const standing = (episode) => timeline.draw(episode).match(/autoSync \((.*)\)/)?.[1];
  const deselected = structuredClone(pass('backup', 'delete'));
  deselected.decision.observation.facts.source.deletedAt = undefined;
  const passes = [pass('backup', 'delete'), deselected, pass('web', 'replace'), pass('moved', 'recreate')];
  expect(passes.map(standing)).toEqual([undefined, 'prune', 'replace', 'replace, force']);
});
