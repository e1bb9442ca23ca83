import { optionNames, valuesOf } from '@kascade/api';
import fc from 'fast-check';
import { configured, database, NOW, object, pair, place } from './cases.ts';

const one = fc.constantFrom;
const oneIn = (n: number, value: unknown = true) => one(...Array(n - 1).fill(undefined), value);
const sometimes = (n: number, arbitrary) => fc.option(arbitrary, { nil: undefined, freq: n });

/** The layers that can set an option, highest first. */
export const layers = ['annotation', 'argo-annotation', 'rule', 'set', 'defaults'];

const options = fc.record(Object.fromEntries(optionNames.map((name) => [name, one(...valuesOf(name))])), {
  requiredKeys: [],
});
const request = fc.record({ prune: fc.boolean(), replace: fc.boolean(), force: fc.boolean() });
const hold = { id: 'earlier', step: 'adopt', reason: '', claimant: { agent: 'agent', object } };
const namespace = { apiVersion: 'v1', kind: 'Namespace' };

/** Everything that a Decision can depend on, as plain choices that a property can vary. */
export const worlds = fc.record({
  options: fc.record(Object.fromEntries(layers.map((layer) => [layer, fc.oneof(one({}), options)]))),
  locked: fc.subarray([...optionNames], { maxLength: 1 }),
  autoSync: sometimes(2, request),
  request: sometimes(2, request),
  propagation: one(undefined, 'orphan', 'foreground'),
  kind: one(database, database, database, namespace),
  set: one(...Array(6).fill('present'), 'retaining', 'deleting', 'dropped', 'gone'),
  budget: one(undefined, undefined, 'left', 'spent'),
  syncStatus: oneIn(3),
  excluded: oneIn(4),
  hidden: oneIn(3),
  outrun: oneIn(4),
  kindTerminating: oneIn(10),
  awaitsRelated: oneIn(8),
  source: sometimes(
    6,
    fc.record({
      deletedAt: oneIn(3, NOW),
      digest: one('one', 'two'),
      protected: one(true, true, false),
      pinned: oneIn(6),
      statusDigest: oneIn(3, 'ready'),
      finalizers: oneIn(4, ['syncagent.kcp.io/cleanup']),
    }),
  ),
  copy: sometimes(
    6,
    fc.record({
      deletedAt: oneIn(6, NOW),
      digest: one('one', 'one', 'one', undefined),
      drifted: one(false, false, false, true),
      hold: oneIn(6, hold),
      approved: oneIn(8, 'earlier'),
    }),
  ),
  marks: fc.record({ state: one(undefined, undefined, undefined, undefined, 'stray', 'retained'), related: oneIn(4) }),
  users: fc.record({ live: one(0, 0, 1), leaving: one(0, 0, 1), kept: one(0, 1), sample: one([]) }),
  occupant: sometimes(
    3,
    fc.record({
      hold: oneIn(4, hold),
      link: oneIn(3, { ...place, workspace: '', agent: 'agent', legacy: true }),
    }),
  ),
});

/** The world with one more entry in a layer, or with that entry replaced. */
export const withOption = (world, layer: string, name: string, value?: string) => ({
  ...world,
  options: { ...world.options, [layer]: { ...world.options[layer], [name]: value } },
});

/** The arguments of `decide`. */
export function inputsOf(world) {
  const { kind, marks } = world;
  const said = (layer) => Object.entries(world.options[layer]).filter(([, value]) => value !== undefined);
  const entries = (layer) => said(layer).map((entry) => entry.join('='));
  const policy = {
    syncOptions: entries('annotation').join(),
    argoSyncOptions: entries('argo-annotation').join(),
    propagation: world.propagation,
    labels: world.excluded && { excluded: 'true' },
  };
  const { source, copy } = pair(policy, world.source, { ...world.copy, marks: { set: 'set', policy, ...marks } });
  const facts = {
    object: { ...object, ...kind },
    source: world.source && source,
    copy: world.copy && copy,
    occupant: world.copy
      ? undefined
      : world.occupant && { uid: 'copy', resourceVersion: '1', place, ...world.occupant },
    hidden: world.source ? undefined : world.hidden,
    outrun: world.source ? undefined : world.outrun,
    kindTerminating: world.kindTerminating,
    awaitsRelated: world.awaitsRelated,
    users: marks.related && world.users,
    request: world.request && { name: 'request', adopt: world.request.force, ...world.request },
    budgetExhausted: world.budget === 'spent',
  };

  const selector = { matchExpressions: [{ key: 'excluded', operator: 'DoesNotExist' }] };
  const resource = marks.related
    ? { apiVersion: 'v1', kind: 'Pod', related: [{ name: 'it', origin: 'source', ...kind, reference: 'it' }] }
    : { ...kind, selector, syncStatus: world.syncStatus };
  const spec = {
    resources: world.set === 'dropped' ? [] : [resource],
    syncOptions: entries('set'),
    locked: world.locked,
    autoSync: world.autoSync,
    deletionBudget: world.budget && { max: 1, per: '1m' },
    garbageCollect: {
      onSetDelete: world.set === 'retaining' ? 'retain' : 'delete',
      rules: [{ selector: { namespaces: ['team'] }, syncOptions: entries('rule') }],
    },
  };
  const defaults = Object.fromEntries(
    said('defaults').map(([name, value]) => [`controller.sync.${name}.default`, value]),
  );
  const configuration = configured(spec, { defaults, deleting: ['retaining', 'deleting'].includes(world.set) });
  return [facts, world.set === 'gone' ? { ...configuration, set: null } : configuration];
}
