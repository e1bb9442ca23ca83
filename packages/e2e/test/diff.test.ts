import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { configMap, configMapKind, deployment, deploymentKind, Stage, secret, secretKind } from '../src/index.ts';

let stage: Stage;
beforeAll(async () => {
  stage = await Stage.open(inject('servers'));
});
afterAll(() => stage?.close());

test('diff shows what an update would change, masks Secrets, and exits as kubectl diff does', async () => {
  const namespace = await stage.namespace();
  const named = (name) => ({ name, namespace });
  const ignoreDifferences = { jsonPointers: ['/data/ignored'] };
  const resources = [deploymentKind, secretKind, { ...configMapKind, ignoreDifferences }].map((kind) => ({
    ...kind,
    namespaces: [namespace],
  }));
  const maps = ['drifts', 'goes', 'same'].map((name) => configMap(named(name), { key: 'one', ignored: 'one' }));
  const sources = [deployment(named('web')), secret(named('login'), { password: 'hunter2', old: 'x' }), ...maps];
  await stage.applySet('all', { resources });
  await Promise.all(sources.map(stage.source.apply));
  await expect.poll(async () => (await stage.status('all')).synced).toBe(5);
  expect(await stage.kascade(['diff'])).toMatchObject({ code: 0, stdout: '' });

  await stage.applySet('all', { resources, suspend: true });
  await Promise.all([
    stage.source.apply(deployment(named('web'), 'two')),
    stage.source.patch(sources[1], { data: { password: btoa('hunter3'), old: null } }),
    stage.source.apply(configMap(named('new'), { key: '\u001b[2J' })),
    stage.source.delete(maps[1]),
    stage.source.patch(maps[2], { data: { ignored: 'two' } }),
    stage.service.patch(maps[0], { data: { key: 'edited', added: 'theirs', ignored: 'theirs' } }),
  ]);

  const [json, text, one, typo, badFlag] = await Promise.all([
    stage.kascade(['diff', '-o', 'json']),
    stage.kascade(['diff', '--set', 'all', '-n', namespace]),
    stage.kascade(['diff', 'cm/same', '-n', namespace]),
    stage.kascade(['diff', 'cm/typo', '-n', namespace]),
    stage.kascade(['diff', '--typo']),
  ]);
  expect([json, text, one, typo, badFlag].map(({ code }) => code)).toEqual([1, 1, 0, 2, 2]);
  const byName = JSON.parse(json.stdout).objects.map(({ object, state, fields }) => [object.name, [state, ...fields]]);
  expect(Object.fromEntries(byName)).toEqual({
    web: ['changed', { pointer: '/spec/template/spec/containers/0/image', copy: '"one"', source: '"two"' }],
    login: [
      'changed',
      { pointer: '/data/password', copy: '***', source: '***', masked: true },
      { pointer: '/data/old', copy: '***', masked: true },
    ],
    drifts: ['changed', { pointer: '/data/key', copy: '"edited"', source: '"one"' }],
    new: ['missing', { pointer: '/data/key', source: '"\\u001b[2J"' }],
    goes: ['extra', { pointer: '/data/ignored', copy: '"one"' }, { pointer: '/data/key', copy: '"one"' }],
  });
  expect(text.stdout).toContain('- /data/key: "edited"\n+ /data/key: "one"');
  for (const hidden of ['hunter', btoa('hunter'), '\u001b']) expect(json.stdout + text.stdout).not.toContain(hidden);
});
