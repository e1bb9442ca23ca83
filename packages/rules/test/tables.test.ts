import { describe, expect, test } from 'vitest';
import { assess, decide } from '../src/index.ts';
import {
  answer,
  changed,
  configured,
  deleted,
  deselected,
  NOW,
  object,
  occupied,
  pair,
  place,
  vanished,
} from './cases.ts';

const requesting = (facts, request) => ({ ...facts, request: { name: 'request', ...request } });

describe('pruning', () => {
  // biome-ignore format: a table
  test.each([
    // options                   deleted       deselected    + autoSync    vanished + autoSync, + SyncRequest
    ['',                         'delete',     'none',       'delete',     'none', 'delete'],
    ['Prune=always',             'delete',     'delete',     'delete',     'none', 'delete'],
    ['Prune=confirm',            'hold-prune', 'hold-prune', 'hold-prune', 'none', 'hold-prune'],
    ['Prune=never',              'retained',   'retained',   'retained',   'none', 'retained'],
    ['Delete=confirm',           'hold-prune', 'none',       'hold-prune', 'none', 'hold-prune'],
    ['Delete=never',             'retained',   'retained',   'retained',   'none', 'retained'],
    ['Prune=always,Delete=if-requested', 'delete', 'none',   'delete',     'none', 'delete'],
    ['Prune=confirm,Delete=never', 'retained', 'retained',   'retained',   'none', 'retained'],
    ['Prune=maybe',              'hold-prune', 'none',       'hold-prune', 'none', 'hold-prune'],
  ])('under "%s"', (syncOptions, ...expected) => {
    const policy = { syncOptions };
    const autoSync = configured({ autoSync: { prune: true } });
    expect([
      answer(deleted(policy)),
      answer(deselected(policy)),
      answer(deselected(policy), autoSync),
      answer(vanished(policy), autoSync),
      answer(requesting(vanished(policy), { prune: true })),
    ]).toEqual(expected);
  });

  const eager = { syncOptions: ['Prune=always'] };
  const deletingSet = (onSetDelete?) => configured({ garbageCollect: { onSetDelete } }, { deleting: true });
  const namespace = { apiVersion: 'v1', kind: 'Namespace' };
  const ofNamespace = (facts) => ({ ...facts, object: { ...object, ...namespace, namespace: '' } });
  const namespaces = configured({ resources: [namespace], syncOptions: ['Force=always'] });
  const related = (users, policy = {}) => ({
    ...pair(policy, {}, { marks: { set: 'set', policy, related: true } }),
    users: { live: 0, leaving: 0, kept: 0, sample: [], ...users },
  });
  const relation = { name: 'db', origin: 'source', apiVersion: object.apiVersion, kind: object.kind, reference: 'db' };
  const relating = configured({ resources: [{ apiVersion: 'v1', kind: 'Pod', related: [relation] }] });

  const stray = (facts) => ({ ...facts, copy: { ...facts.copy, marks: { ...facts.copy.marks, state: 'stray' } } });

  test.each([
    ['a stray whose new source is not selected', stray(deselected()), configured(eager), 'none'],
    ['a stray whose new source nothing refers to', stray(related({})), relating, 'none'],
    ['the same, under a SyncRequest', requesting(stray(related({})), { prune: true }), relating, 'delete'],
    ['a source that cannot be seen', requesting({ ...vanished(), hidden: true }, { prune: true }), undefined, 'none'],
    ['a source that goes with its CRD', { ...deleted(), kindTerminating: true }, configured(eager), 'stray'],
    ['a terminating copy', pair({}, { deletedAt: NOW }, { deletedAt: NOW }), undefined, 'none'],
    ['a suspended set', deleted(), configured({ suspend: true }), 'none'],
    ['a dropped kind', pair(), configured({ ...eager, resources: [] }), 'retained'],
    ['a deleted set', pair(), deletingSet(), 'retained'],
    ['onSetDelete: delete', pair({ syncOptions: 'Prune=never' }), deletingSet('delete'), 'delete'],
    ['the same, with Delete=confirm', pair({ syncOptions: 'Delete=confirm' }), deletingSet('delete'), 'hold-delete'],
    ['the same, with a vanished source', vanished(), deletingSet('delete'), 'retained'],
    ['a Namespace', ofNamespace(deleted()), namespaces, 'hold-prune'],
    ['one that holds copies', ofNamespace(pair({}, { deletedAt: NOW }, { holdsCopies: true })), namespaces, 'retained'],
    ['a changed Namespace', ofNamespace(changed()), namespaces, 'apply report report'],
    ['a related object without users', related({}), relating, 'delete'],
    ['one that a kept primary uses', related({ kept: 1 }), relating, 'release'],
    ['the same, with Prune=never', related({ kept: 1 }, { syncOptions: 'Prune=never' }), relating, 'release'],
    [
      'a spent budget',
      { ...deleted(), budgetExhausted: true },
      configured({ deletionBudget: { max: 1, per: '1m' } }),
      'hold-prune',
    ],
  ])('%s', (_, facts, configuration, expected) => expect(answer(facts, configuration)).toBe(expected));
});

describe('updating', () => {
  const IMMUTABLE = 'if-immutable-fields-updated';
  const ANY = 'if-apply-failed-for-any-reason';

  // biome-ignore format: a table
  test.each([
    // Replace       Force           first, if the change is immutable, if refused otherwise
    ['never',        'never',        'apply report report'],
    ['always',       'never',        'put report report'],
    ['never',        'always',       'apply recreate recreate'],
    ['always',       'always',       'recreate recreate recreate'],

    ['if-requested', 'if-requested', 'apply report report'],
    ['confirm',      'never',        'hold-replace'],
    ['never',        'confirm',      'apply hold-recreate hold-recreate'],
    ['always',       'confirm',      'hold-recreate'],
    ['confirm',      'always',       'hold-recreate'],
    ['never',        IMMUTABLE,      'apply recreate report'],
    ['never',        ANY,            'apply recreate recreate'],
    ['always',       IMMUTABLE,      'put recreate report'],
    ['always',       'if-requested', 'put report report'],
    [IMMUTABLE,      'if-requested', 'apply recreate report'],
    [IMMUTABLE,      'confirm',      'apply hold-recreate hold-recreate'],
    [IMMUTABLE,      'never',        'apply report report'],
    [ANY,            'if-requested', 'apply recreate put'],
    [ANY,            'never',        'apply report put'],
  ])('Replace=%s, Force=%s: %s', (replace, force, expected) => {
    expect(answer(changed({ syncOptions: `Replace=${replace},Force=${force}` }))).toBe(expected);
  });

  const both = { syncOptions: 'Replace=always,Force=always' };
  test.each([
    ['a requested replace', requesting(changed(), { replace: true }), 'put report report'],
    ['a requested force', requesting(changed(), { force: true }), 'apply recreate recreate'],
    ['Delete=never', changed({ syncOptions: `${both.syncOptions},Delete=never` }), 'put report report'],
    ['a copy that is in sync', pair(both), 'none'],
    ['drift', pair(both, {}, { drifted: true }), 'put report report'],
    ['a copy that was just adopted', pair(both, {}, { digest: undefined }), 'put recreate recreate'],
    ["a controller's write to the source", pair(both, { digest: 'two', authored: 'a' }, { authored: 'a' }), 'none'],
    ["an author's write", pair(both, { authored: 'b' }, { authored: 'a' }), 'recreate recreate recreate'],
    ['another basis', pair(both, {}, { basis: 'example.com/v0' }), 'apply hold-recreate hold-recreate'],
    [
      'another basis and digest',
      pair(both, { digest: 'two' }, { basis: 'example.com/v0' }),
      'put hold-recreate hold-recreate',
    ],
    [
      'another basis, with force requested',
      requesting(pair({}, {}, { basis: 'example.com/v0' }), { force: true }),
      'apply recreate recreate',
    ],
    ['a Service that pins a port', pair(both, { digest: 'two', pinned: true }), 'hold-recreate'],
  ])('%s', (_, facts, expected) => expect(answer(facts)).toBe(expected));
});

describe('adopting', () => {
  test.each([
    ['always', 'adopt', 'adopt'],
    ['confirm', 'hold-adopt', 'hold-adopt'],
    ['if-requested', 'none', 'adopt'],
    ['never', 'none', 'none'],
  ])('under Adopt=%s: %s, and on request %s', (value, ...expected) => {
    const facts = occupied({ syncOptions: `Adopt=${value}` });
    expect([answer(facts), answer(requesting(facts, { adopt: true }))]).toEqual(expected);
  });

  test.each([
    ['agent', { agent: 'other', name: 'db' }],
    ['source', { agent: 'agent', name: 'other' }],
  ])('never takes the copy of another %s', (_, link) => {
    const facts = occupied(
      { syncOptions: 'Adopt=always' },
      { link: { ...place, workspace: '', legacy: false, ...link } },
    );
    expect(decide(facts, configured())).toMatchObject({ step: { action: 'none' }, warnings: [{ reason: 'Conflict' }] });
  });

  test.each([
    ['its own hold', '', 'mark', 'held'],
    ["nothing of another source's hold", 'elsewhere', 'none', 'unmanaged'],
  ])('a deselected source ends %s', (_, workspace, ...expected) => {
    const claimant = { agent: 'agent', object: { ...object, workspace } };
    const facts = occupied(
      { labels: { excluded: 'true' } },
      { hold: { id: 'id', step: 'adopt', reason: '', claimant } },
    );
    expect([answer(facts), assess(facts, configured()).status]).toEqual(expected);
  });
});
