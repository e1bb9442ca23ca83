import { setImmediate } from 'node:timers/promises';
import { finalizerOf, markKeys, objectKey, orderKeys, WORKSPACE_ANNOTATION } from '@kascade/api';
import { assess, placeOf } from '@kascade/rules';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { joinEntries, linkEntries, markEntries } from '../src/objects/marks.ts';
import { shardOf } from '../src/shard.ts';
import { databaseKind, identity, namespaceKind, planKind, Replica, Servers, secretKind } from './replica.ts';

const TENANTS = ['ann', 'bob', 'cy'];
const UNMANAGED = { status: 'unmanaged', atRest: true };
const one = (...values) => fc.constantFrom(...values);
const rarely = (arbitrary, freq = 4) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: freq }, { arbitrary, weight: 1 });
const [tenant, name] = [one(...TENANTS), one('a', 'b')];
const selector = { matchLabels: { tier: 'gold' } };

const relations = [
  { name: 'named', origin: 'source', reference: 'spec.uses' },
  { name: 'selected', origin: 'source', selector },
  { name: 'sent', origin: 'service', reference: 'spec.sends', ownership: 'any' },
  { name: 'published', origin: 'service', selector },
  { name: 'mapped', origin: 'source', path: 'spec.uses' },
  { name: 'mapped-back', origin: 'service', path: 'spec.sends' },
].map((it) => ({ ...it, ...secretKind }));
const farRelation = { ...relations[0], name: 'far', namespace: { template: 'ann' } };
const rewritten = { ...relations[3], name: 'renamed', rewrite: { template: 'x-{{ .Value }}' } };

const specs = fc
  .record({
    narrowing: one({}, { selector }, { namespaces: ['ann', 'bob'] }, { namespaceSelector: selector }),
    workspaces: rarely(one(['root:ann', 'bob'])),
    related: fc.subarray(relations, { maxLength: 2 }),
    odd: rarely(one(farRelation, rewritten), 8),
    naming: rarely(one({ namespace: 'ann' }, { namespace: '{{ .ClusterName }}' }), 6),
    others: one([], [], [{ ...secretKind, selector }], [{ ...planKind, selector }], [], [], [], [namespaceKind]),
    order: one('none', 'dependency'),
  })
  .map(({ narrowing, workspaces, related, odd, naming, others, order }) => ({
    resources: [
      { ...databaseKind, ...narrowing, workspaces, naming, related: [...related, ...(odd ? [odd] : [])] },
      ...others,
    ],
    garbageCollect: { order },
  }));

const objects = {
  kind: one(databaseKind, databaseKind, databaseKind, secretKind, secretKind, secretKind, planKind, namespaceKind),
  tenant,
  name,
  tier: one('gold', 'tin'),
  spec: fc.record({ uses: name, sends: name }),
  gone: rarely(one(true), 6),
  owner: rarely(fc.record({ kind: one(databaseKind, planKind), tenant, name })),
};
const steps = fc.oneof(
  {
    weight: 8,
    arbitrary: fc.record({
      ...objects,
      is: one('source'),
      guarded: fc.boolean(),
      deleted: rarely(one(true)),
      dependsOn: rarely(one('/namespaces/NS/Secret/a', 'example.com/namespaces/NS/Database/b', 'example.com/Plan/a')),
      sentFor: rarely(fc.record({ name, tenant: rarely(tenant, 8) })),
    }),
  },
  {
    weight: 8,
    arbitrary: fc.record({
      ...objects,
      is: one('copy', 'copy', 'bystander'),
      astray: rarely(tenant, 20),
      uses: rarely(fc.record({ kind: one('Secret'), name, namespace: rarely(tenant, 10) })),
      state: rarely(one('retained')),
    }),
  },
  { weight: 1, arbitrary: fc.record({ is: one('edit'), spec: specs }) },
  { weight: 1, arbitrary: fc.record({ is: one('assign'), tenants: fc.subarray([...TENANTS, '']) }) },
  { weight: 1, arbitrary: fc.record({ is: one('relist'), index: fc.nat(7) }) },
  { weight: 4, arbitrary: fc.record({ is: one('pause') }) },
);

function refOf(onKcp: boolean, { kind, tenant, name }) {
  const workspace = onKcp ? tenant : '';
  if (kind === namespaceKind) return { ...kind, workspace, namespace: '', name: tenant };
  return { ...kind, workspace, namespace: kind === planKind ? '' : tenant, name };
}

function ownersOf(onKcp: boolean, side: string, owner) {
  const { apiVersion, kind, name } = owner ? refOf(onKcp, owner) : {};
  return owner && [{ apiVersion, kind, name, uid: `${side} ${objectKey(refOf(onKcp, owner))}`, controller: true }];
}

function sourceOf(onKcp: boolean, step, resourceVersion: string) {
  const object = refOf(onKcp, step);
  const { kind, tier, spec, guarded, deleted, dependsOn, sentFor } = step;
  const isSent = kind === secretKind && sentFor;
  const primary = isSent && refOf(onKcp, { ...sentFor, kind: databaseKind, tenant: sentFor.tenant ?? step.tenant });
  const returned = isSent && { set: 'set', primary, cleanup: true, apart: sentFor.tenant && true };
  const metadata = {
    ...{ namespace: object.namespace || undefined, name: object.name, resourceVersion },
    uid: `source ${objectKey(object)}`,
    labels: { tier, ...(isSent && { [markKeys.returnedByLabel]: identity.agent }) },
    annotations: {
      ...(onKcp && { [WORKSPACE_ANNOTATION]: object.workspace }),
      ...(dependsOn && { [orderKeys.dependsOn]: dependsOn.replace('NS', step.tenant) }),
      ...(isSent && { [markKeys.returnedFor]: JSON.stringify(returned) }),
    },
    finalizers: guarded ? [finalizerOf(identity.agent)] : undefined,
    deletionTimestamp: deleted && '2026-01-01T00:00:00Z',
    ownerReferences: ownersOf(onKcp, 'source', step.owner),
  };
  return { ...kind, metadata, spec };
}

function serviceObjectOf(onKcp: boolean, step, resourceVersion: string) {
  const { is, kind, tier, spec, astray, uses, state } = step;
  // Of two copies of one source, the one that was seen first counts.
  const object = refOf(onKcp, astray ? { ...step, name: `${step.name}-at-${astray}` } : step);
  const place = placeOf({ set: null }, refOf(onKcp, { ...step, tenant: astray ?? step.tenant }), false);
  const marks = markEntries({ set: 'set', policy: { labels: { tier } }, uses: uses && [uses], state });
  const entries = is === 'copy' ? joinEntries(linkEntries(identity.agent, object, place), marks) : { labels: { tier } };
  const metadata = {
    ...{ namespace: place.namespace || undefined, name: place.name, resourceVersion },
    ...JSON.parse(JSON.stringify(entries)),
    uid: `${is} ${objectKey(object)}`,
    ownerReferences: ownersOf(onKcp, 'copy', step.owner),
    managedFields: [
      { manager: 'kascade', fieldsV1: { 'f:metadata': { 'f:labels': { 'f:syncagent.kcp.io/agent-name': {} } } } },
    ],
  };
  return { ...kind, metadata, spec };
}

/** Less what only a replica can know that saw a change happen, and the order in which edges were found. */
function essenceOf({ facts: { copyLost, outrun, formerUses, found, edges, users, ...facts } }) {
  const spelled = edges?.map((edge) =>
    JSON.stringify(edge.count ? { ...edge, object: undefined } : edge).replace('copy-lost', 'no-copy'),
  );
  return { ...facts, edges: spelled?.sort(), users: users && { ...users, sample: undefined } };
}

/** Plays a history to a replica that begins with ann's and bob's shards, then compares it with one that holds everything. */
async function compareAfter(onKcp: boolean, first, all) {
  const servers = new Servers(onKcp ? TENANTS : undefined);
  servers.beforeAnswer = () => setImmediate();
  const shardsOf = (tenants) => new Set(tenants.map((it) => shardOf({ workspace: onKcp ? it : '', namespace: it })));
  let [spec, shards] = [first, shardsOf(['ann', 'bob'])];
  const part = new Replica(servers, shards);
  await part.configure(spec);
  const seen = { compared: 0, passedOver: 0 };

  for (const [index, step] of all.entries()) {
    if (step.is === 'edit') spec = step.spec;
    if (step.is === 'assign') shards = shardsOf(step.tenants);
    if (step.is === 'source') servers.write('source', sourceOf(onKcp, step, `${index}`), step.gone);
    else if (step.is === 'edit') await part.configure(spec);
    else if (step.is === 'assign') part.inventory.workingSet.assign(shards);
    else if (step.is === 'relist') part.relist([...part.sinks.keys()][step.index % part.sinks.size]);
    else if (step.is === 'pause') await setImmediate(part.look());
    // A copy of a Namespace would have most histories end with every tenant held.
    else if (step.kind !== namespaceKind || step.astray)
      servers.write('service', serviceObjectOf(onKcp, step, `${index}`), step.gone);
  }
  await part.settle();
  const whole = new Replica(servers);
  await whole.configure(spec);

  expect(part.inventory.workingSet.listed).toEqual(shards);
  const remembers = part.inventory.snapshot.views().some(({ facts }) => facts.formerUses || facts.outrun);
  for (const view of remembers ? [] : whole.inventory.snapshot.views()) {
    const { object } = view.facts;
    if (!shards.has(shardOf(object))) continue;
    const own = part.inventory.snapshot.view(object);
    if (own) expect(essenceOf(own)).toEqual(essenceOf(view));
    else expect({ object, ...assess(view.facts, view.configuration) }).toMatchObject({ object, ...UNMANAGED });
    expect(part.inventory.complete(object)).toBe(true);
    seen[own ? 'compared' : 'passedOver']++;
  }
  part.stop();
  return { ...seen, divided: Number(!part.inventory.workingSet.heldWholeFor), loads: servers.reads.length };
}

test('a replica that holds some shards sees their objects as one does that holds everything', async () => {
  const seen = { divided: 0, loads: 0, compared: 0, passedOver: 0 };
  const history = fc.array(steps, { minLength: 30, maxLength: 70 });
  const property = fc.asyncProperty(fc.boolean(), specs, history, async (onKcp, first, all) => {
    for (const [key, count] of Object.entries(await compareAfter(onKcp, first, all))) seen[key] += count;
  });
  await fc.assert(property, { seed: 2, numRuns: 150 });
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(20);
}, 120_000);

const stepThat =
  (is: string) =>
  (kind, details = {}) => ({
    is,
    kind,
    tenant: 'ann',
    name: 'a',
    tier: 'tin',
    spec: { uses: 'a', sends: 'a' },
    ...details,
  });
const [source, copy, bystander] = ['source', 'copy', 'bystander'].map(stepThat);
const relation = (name: string) => relations.find((it) => it.name === name);
const databases = (entry = {}, rest = {}) => ({ resources: [{ ...databaseKind, ...entry }], ...rest });
const deleted = { guarded: true, deleted: true };
const cysInAnn = { tenant: 'cy', astray: 'ann' };

// Random histories seldom reach these. Each fails without one pointer, meeting or criterion.
test.for([
  [
    'a dependency that no set selects',
    databases({ selector }, { garbageCollect: { order: 'dependency' } }),
    [
      source(databaseKind, { name: 'b' }),
      source(databaseKind, { tier: 'gold', dependsOn: 'example.com/namespaces/NS/Database/b' }),
    ],
  ],
  [
    'the unselected primary that an object was sent back for',
    databases({ selector, related: [relation('sent')] }),
    [source(databaseKind, { deleted: true }), source(secretKind, { sentFor: { name: 'a' } })],
  ],
  [
    'an original that a copy comes to ask for',
    databases({ related: [relation('sent')] }),
    [bystander(secretKind), source(databaseKind, { guarded: true }), copy(databaseKind)],
  ],
  [
    "a tenant's own object in the way of what is sent back",
    databases({ related: [relation('sent')] }),
    [source(secretKind), source(databaseKind, { guarded: true }), copy(databaseKind), bystander(secretKind)],
  ],
  [
    "another tenant's original, where a new copy would look for its related object",
    databases({ naming: { namespace: 'ann' }, related: [relation('mapped'), relation('mapped-back')] }),
    [
      bystander(secretKind, { owner: { kind: databaseKind, tenant: 'cy', name: 'a-at-ann' } }),
      copy(databaseKind, cysInAnn),
      source(databaseKind, { name: 'b' }),
    ],
  ],
  [
    "another tenant's copy that a copy owns",
    databases(),
    [
      source(databaseKind, { ...deleted, name: 'b' }),
      copy(databaseKind, { name: 'b' }),
      copy(databaseKind, { ...cysInAnn, owner: { kind: databaseKind, tenant: 'ann', name: 'b' } }),
    ],
  ],
  [
    "another tenant's copy that still uses a related object",
    databases({ related: [relation('named')] }),
    [copy(secretKind), copy(databaseKind, { tenant: 'cy', uses: { kind: 'Secret', name: 'a', namespace: 'ann' } })],
  ],
  [
    "another tenant's copy in the copy of a Namespace",
    databases({ namespaceSelector: selector }),
    [
      { is: 'assign', tenants: [''] },
      copy(databaseKind, { tenant: 'cy' }),
      copy(namespaceKind, { tenant: 'cy', astray: 'cy' }),
    ],
  ],
])('a replica that holds some shards does not overlook %s', async ([, spec, history]) => {
  expect((await compareAfter(false, spec, history)).compared).toBeGreaterThan(0);
});
