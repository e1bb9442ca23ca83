import { copySetKind, finalizerOf, orderKeys, SET_FINALIZER } from '@kascade/api';
import { decide } from '@kascade/rules';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Catalog } from '../src/catalog.ts';
import { Inventory } from '../src/inventory.ts';
import { describeServiceObject } from '../src/objects/describe-copy.ts';
import { describeSource } from '../src/objects/describe-source.ts';
import { joinEntries, linkEntries, markEntries } from '../src/objects/marks.ts';

const identity = { agent: 'east', agentNamespace: 'kascade-system' };
const cacheKind = { apiVersion: 'example.com/v1', kind: 'Cache' };
const deploymentKind = { apiVersion: 'apps/v1', kind: 'Deployment' };
const ref = (kind, name: string) => ({ ...kind, workspace: '', namespace: 'team', name });
const [cache, operator] = [ref(cacheKind, 'cache'), ref(deploymentKind, 'operator')];
const finalizers = [finalizerOf(identity.agent)];
const at = (time: string) => `2030-01-01T${time}:00.000Z`;

beforeEach(() => void vi.useFakeTimers({ now: new Date(at('12:00')), toFake: ['Date'] }));
afterEach(() => void vi.useRealTimers());

function feed(setMetadata = {}, gracePeriod = '1h') {
  const inventory = new Inventory(identity);
  const garbageCollect = { order: 'dependency', gracePeriod, onSetDelete: 'delete' };
  const spec = {
    resources: [cacheKind, { ...deploymentKind, exclude: [{ resourceNames: ['unselected'] }] }],
    garbageCollect,
  };
  const set = { ...copySetKind, metadata: { name: 'set', finalizers: [SET_FINALIZER], ...setMetadata }, spec };
  inventory.configure(new Catalog(identity, [set], undefined));
  for (const kind of [cacheKind, deploymentKind]) {
    inventory.setServiceWatch(kind, { state: 'listed', plural: 'objects' });
    inventory.setSourceWatch(kind, '', { state: 'listed', plural: 'objects' });
  }
  const build = ({ namespace, name }, side: string, metadata) => ({
    metadata: { namespace, name, uid: `${side}-${name}`, resourceVersion: '1', ...metadata },
  });
  const source = (object, metadata) =>
    inventory.putSource(object, '', object, describeSource(identity.agent, object, build(object, 'source', metadata)));
  const copy = (object, marks = { set: 'set', policy: {} }, annotations = {}) => {
    const entries = joinEntries(linkEntries(identity.agent, object, object), markEntries(marks));
    const metadata = JSON.parse(JSON.stringify(entries));
    Object.assign(metadata.annotations, annotations);
    inventory.putServiceObject(object, describeServiceObject(identity.agent, object, build(object, 'copy', metadata)));
  };
  const plan = (object, time: string) => {
    vi.setSystemTime(at(time));
    const { facts, configuration } = inventory.snapshot.view(object);
    return decide(facts, configuration);
  };
  /** Carries out the step that schedules a copy and releases its source. */
  const schedule = (object, time: string, deletionTimestamp?: string) => {
    source(object, { finalizers, deletionTimestamp });
    copy(object);
    const { step } = plan(object, time);
    expect(step.action).toBe('schedule');
    copy(object, step.marks);
    source(object, { deletionTimestamp });
  };
  return { inventory, source, copy, plan, schedule };
}

test('an operator outlasts a resource that was deleted with it, and scheduled only after a backup or an approval', () => {
  const { plan, schedule } = feed();
  schedule(operator, '12:00', at('12:00'));
  schedule(cache, '12:30', at('12:00'));
  expect(plan(operator, '13:10').step.code).toBe('goes-later');
});

test('it does so too when their set is deleted', () => {
  const { plan, schedule } = feed({ deletionTimestamp: at('12:00') });
  schedule(operator, '12:00');
  schedule(cache, '12:30');
  expect(plan(operator, '13:10').step.code).toBe('goes-later');
});

test('it does not wait for one that was deleted well after it was scheduled', () => {
  const { plan, schedule } = feed();
  schedule(operator, '12:00', at('12:00'));
  schedule(cache, '12:30', at('12:30'));
  expect(plan(operator, '13:10').step.action).toBe('delete');
});

const link = (index: number) => ref(cacheKind, `link-${index}`);
const dependingOn = (index: number) => ({
  annotations: { [orderKeys.dependsOn]: `example.com/namespaces/team/Cache/link-${index}` },
});

test('a new link at the root of a chain does not have the whole chain looked at again', () => {
  const { inventory, source } = feed();
  for (let index = 0; index < 20; index++) source(link(index), dependingOn(index + 1));
  const changed = new Set();
  inventory.onChange = ({ name }) => changed.add(name);
  source(link(20), dependingOn(21));
  expect(changed).toContain('link-19');
  expect(changed).not.toContain('link-0');
});

test('all in a cycle are looked at again when it closes, and when it opens', () => {
  const { inventory, source, plan } = feed();
  for (let index = 0; index < 5; index++) source(link(index), dependingOn(index + 1));
  source(link(5), {});
  for (const [metadata, reasons] of [
    [dependingOn(0), ['DependencyCycle']],
    [{}, []],
  ]) {
    const changed = new Set();
    inventory.onChange = ({ name }) => changed.add(name);
    source(link(5), metadata);
    expect(changed).toContain('link-2');
    expect(plan(link(2), '12:05').warnings.map(({ reason }) => reason)).toEqual(reasons);
  }
});

const deleted = { finalizers, deletionTimestamp: at('12:00') };
const needing = ({ name }) => ({ annotations: { [orderKeys.dependsOn]: `apps/namespaces/team/Deployment/${name}` } });

function wokenIn(inventory) {
  const woken = new Set();
  inventory.onChange = ({ name }) => woken.add(name);
  return woken;
}

test('a dependent is looked at again when its dependency appears outside the set', () => {
  const { inventory, source, plan } = feed();
  const unselected = ref(deploymentKind, 'unselected');
  source(cache, needing(unselected));
  expect(plan(cache, '12:05').step.code).toBe('dependency-unmet');
  const woken = wokenIn(inventory);
  source(unselected, {});
  expect(woken).toContain('cache');
  expect(plan(cache, '12:10').step.action).toBe('create');
});

test('a copy is looked at again when one of several ahead of it is scheduled', () => {
  const { inventory, source, copy, schedule } = feed();
  for (const object of [operator, cache, link(0)]) {
    source(object, deleted);
    copy(object);
  }
  const woken = wokenIn(inventory);
  schedule(cache, '12:05', at('12:00'));
  expect(woken).toContain('operator');
});

test.each([
  ['depends on it', { finalizers, ...needing(operator) }, 'needed'],
  ['goes first by its kind', deleted, 'goes-later'],
])('a copy stays for one that %s, while the service cluster does not serve that', (_, metadata, code) => {
  const { inventory, source, copy, plan } = feed({}, '0s');
  source(cache, metadata);
  inventory.setServiceWatch(cacheKind, { state: 'missing' }, []);
  source(operator, deleted);
  copy(operator);
  expect(plan(operator, '12:05').step.code).toBe(code);
});

test("a dependency keeps its turn while its dependent's source has gone, and the copy's watch is behind", () => {
  const { inventory, source, copy, plan } = feed({}, '0s');
  const dependent = ref(cacheKind, 'replica');
  const annotations = { [orderKeys.dependsOn]: 'example.com/namespaces/team/Cache/cache' };
  for (const object of [operator, cache, dependent]) {
    source(object, { finalizers, deletionTimestamp: at('12:00'), ...(object === dependent && { annotations }) });
    copy(object, undefined, object === dependent ? annotations : {});
  }
  inventory.putSource(dependent, '', dependent, undefined);
  expect(plan(cache, '12:05').step.code).toBe('needed');
  expect(plan(operator, '12:05').step.code).toBe('goes-later');
});

test('an alarm that was set under another version of the kind still wakes its object', () => {
  const { inventory, schedule } = feed();
  schedule(cache, '12:00', at('12:00'));
  const woken = wokenIn(inventory);
  inventory.reconsider({ ...cache, apiVersion: 'example.com/v1beta1' });
  expect(woken).toContain('cache');
});
