import { CopySetSpec, copySetKind } from '@kascade/api';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { jobKind, Stage } from '../src/index.ts';

let stage: Stage;

beforeAll(async () => {
  stage = await Stage.open(inject('servers'), { services: [] });
});

const specOf = (fields) => ({ resources: [jobKind], ...fields });
const rule = (fields) => ({ garbageCollect: { rules: [{ selector: { resourceTypes: ['Job'] }, ...fields }] } });

function apply(fields) {
  const set = { ...copySetKind, metadata: { name: 'set', namespace: stage.agentNamespace }, spec: specOf(fields) };
  return stage.kubectl('service', ['apply', '--dry-run=server', '-f', '-'], { input: JSON.stringify(set) });
}

describe.concurrent('kubectl apply', () => {
  test.each([
    ['a bad value', { syncOptions: ['Prune=sometimes'] }, 'Values: always, never, confirm, if-requested'],
    ['a bad option', { syncOptions: ['Purge=never'] }, 'Options: Prune, Delete, Replace, Force, Adopt'],
    ['a value of another option', { syncOptions: ['Prune=if-immutable-fields-updated'] }, 'for Replace and Force'],
    ['two options in one entry', { syncOptions: ['Prune=never,Force=never'] }, 'write one Option=value'],
    ['a bad option in a rule', rule({ syncOptions: ['Delete'] }), 'such as Prune=confirm'],
    ['an empty selector in a rule', rule({ selector: {} }), 'give at least one of componentNames'],
    ['empty labels in a rule', rule({ selector: { matchLabels: {} } }), 'give at least one label'],
    ['an empty list in a rule', rule({ selector: { namespaces: [] } }), 'at least 1 items'],
    ['an empty selector on a resource', { resources: [{ ...jobKind, selector: {} }] }, 'or leave it out'],
    ['foreground in a rule', rule({ propagation: 'foreground' }), 'syncagent.kcp.io/deletion-propagation-policy'],
    ['a lock on no setting', { locked: ['Everything'] }, 'must be one of: Prune'],
    ['a bad onSetDelete', { garbageCollect: { onSetDelete: 'keep' } }, 'must be one of: retain, delete'],
  ])('refuses %s, and says what to write', async (_, fields, advice) => {
    const { code, stderr } = await apply(fields);
    expect(stderr).toContain(advice);
    expect(code).toBe(1);
    expect(CopySetSpec.safeParse(specOf(fields)).success).toBe(false);
  });

  test('accepts other letter case and white space, as the services do', async () => {
    const fields = {
      syncOptions: [' prune = CONFIRM ', 'FORCE=If-Immutable-Fields-Updated', 'Delete=\tfalse\r\n'],
      locked: ['force', ' PROPAGATION'],
      garbageCollect: { ...rule({ propagation: 'Cascading' }).garbageCollect, propagation: 'Orphan ' },
    };
    expect(await apply(fields)).toMatchObject({ code: 0, stderr: '' });
    expect(CopySetSpec.parse(specOf(fields))).toMatchObject({
      locked: ['Force', 'Propagation'],
      garbageCollect: { propagation: 'orphan', rules: [{ propagation: 'cascading' }] },
    });
  });
});
