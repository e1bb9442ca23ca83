import { Bus } from '@kascade/bus';
import { isFields } from '@kascade/kube';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { configMapKind, deploymentKind, readAudit, secretKind } from '../src/index.ts';
import { readRecording } from '../src/upgrade/recording.ts';
import { restore } from '../src/upgrade/restore.ts';
import { queuedIds } from '../src/upgrade/restore-streams.ts';

// Keys are spelled out, so that a rename in packages/api fails here. The tests run in order, on one agent.
const recording = readRecording();
const servers = inject('servers');
const POLL = { timeout: 90_000, interval: 1000 };

const named = (kind, namespace, name) => ({ ...kind, namespace: `upgrade-${namespace}`, name });
const inHolds = (name) => named(configMapKind, 'holds', name);
const ledger = (name) => named({ apiVersion: 'upgrade.example.com/v1', kind: 'Ledger' }, 'related', name);
const relatedSecret = (name) => named(secretKind, 'related', name);
const labelOf = ({ kind, metadata }) => `${kind} ${metadata.namespace ?? ''}/${metadata.name}`;
const setOf = ({ metadata }) => metadata.labels?.['kascade.dev/set'];

/** The copies whose DELETE was queued. */
const QUEUED = ['approved', 'queued'];

let stage;
/** The copies that must stay, as they were before today's services started. */
let copies;
let sources;
let held;

const json = async (args, input?) => {
  const { code, stdout, stderr } = await stage.kascadeJson(args, { input });
  expect(stdout, stderr).not.toBe('');
  return { code, json: JSON.parse(stdout) };
};

/** The copies that the agent has deleted since the upgrade. */
const deleted = () =>
  readAudit(servers.service, 'upgrade-')
    .filter(
      ({ user, verb, responseStatus }) => user.username === 'kascade' && verb === 'delete' && responseStatus.code < 300,
    )
    .filter(({ objectRef }) => objectRef.resource !== 'leases')
    .map(({ objectRef }) => objectRef.name)
    .sort();

/** Resolves once no object has a step to come, and both queues are empty. */
async function atRest() {
  const pending = async () =>
    (await json(['status'])).json.sets.filter(({ counts, ready }) => counts.pending || !ready);
  await expect.poll(pending, POLL).toEqual([]);
  const bus = await Bus.connect({ agent: stage.agent, natsUrl: servers.natsUrl });
  await expect.poll(async () => (await bus.backlog('policy')) + (await bus.backlog('executor'))).toBe(0);
  await bus.close();
}

/** What an upgrade must leave on an object. Marks that follow the content keep their keys, but not their values. */
function lasting({ status: _status, metadata, ...body }) {
  const { uid, labels = {}, annotations = {}, finalizers, ownerReferences } = metadata;
  const { 'kascade.dev/stored-digest': _stored, ...kept } = annotations;
  for (const key of ['kascade.dev/digest', 'kascade.dev/policy', 'kascade.dev/uses', 'kascade.dev/returned-for'])
    if (key in kept) kept[key] = expect.any(String);
  return {
    ...body,
    metadata: {
      uid,
      ...(metadata.labels && { labels }),
      ...(metadata.annotations && { annotations: kept }),
      ...(finalizers && { finalizers }),
      ...(ownerReferences && { ownerReferences }),
    },
  };
}

/** Each path in a JSON value with its type, such as `.sets[].name: string`. */
function fieldsOf(value, path = '') {
  if (Array.isArray(value)) return [`${path}: array`, ...value.flatMap((item) => fieldsOf(item, `${path}[]`))];
  if (isFields(value)) return Object.entries(value).flatMap(([key, child]) => fieldsOf(child, `${path}.${key}`));
  return [`${path}: ${typeof value}`];
}

beforeAll(async () => {
  stage = await restore(servers, recording);
  const staying = (objects) => objects.filter(({ metadata }) => !QUEUED.includes(metadata.name));
  const read = (side, objects) => Promise.all(staying(objects).map((it) => stage[side].until(it)));
  copies = await read('service', recording.service.filter(setOf));
  held = await read(
    'service',
    recording.service.filter(({ metadata }) => metadata.labels?.['kascade.dev/held']),
  );
  sources = await read('source', recording.source);
});
afterAll(() => stage?.close());

describe("the release's history", () => {
  const decisions = recording.export.split('\n').filter((line) => line.startsWith('{"type":"decision"')).length;

  test.each([
    ['on the bus', ['replay']],
    ['in an export', ['replay', '-']],
  ])('replays with no difference %s', async (_, args) => {
    const replayed = await json(args, recording.export);
    expect(decisions).toBeGreaterThan(100);
    expect(replayed).toMatchObject({ code: 0, json: { decisions } });
  });

  test('reads as a timeline', async () => {
    const { code, stdout } = await stage.kascade(['history', '--file', '-'], { input: recording.export });
    expect(code).toBe(0);
    for (const step of ['create', 'replace', 'recreate', 'delete', 'keep', 'send-back'])
      expect(stdout).toContain(`${step}: done`);
  });
});

describe("today's services on what the release stored", () => {
  test('carry out the queued Decisions, one of them on an old approval', async () => {
    await Promise.all([stage.start('policy'), stage.start('executor')]);
    for (const name of QUEUED) await stage.source.gone(inHolds(name));
    const done = async () => {
      const { json: episodes } = await json(['history', '--step', 'delete']);
      return episodes.filter(({ outcome }) => outcome?.result === 'done').map(({ id }) => id);
    };
    await expect.poll(done, POLL).toEqual(expect.arrayContaining(queuedIds(recording.streams)));
    expect(deleted()).toEqual(QUEUED);
  });

  test('re-create no copy, move no generation, and leave every field, hold and finalizer', async () => {
    await stage.start('watcher');
    await atRest();
    expect(deleted()).toEqual(QUEUED);
    for (const before of copies) {
      const now = await stage.service.get(before);
      expect.soft(now, labelOf(before)).toMatchObject(lasting(before));
      expect.soft(now?.metadata.generation, labelOf(before)).toBe(before.metadata.generation);
    }
    for (const before of sources) {
      const now = await stage.source.get(before);
      expect.soft(now, labelOf(before)).toMatchObject(lasting(before));
      expect.soft(now?.metadata.finalizers, labelOf(before)).toEqual(before.metadata.finalizers);
    }
  });

  test('count each object as the release did', async () => {
    // The sandbox's controllers add objects that the recording lacks, such as a StatefulSet's claims. Those may fail.
    const countsOf = ({ sets }) =>
      Object.fromEntries(sets.map(({ name, counts: { failing: _failing, ...counts } }) => [name, counts]));
    const released = recording.commands.find(({ args }) => args[0] === 'status');
    const { json: today } = await json(['status']);
    expect(countsOf(today)).toMatchObject(countsOf(released.json));

    const recorded = recording.source.map(labelOf);
    const failures = today.sets.flatMap(({ failures }) => failures);
    expect(
      failures.filter(({ object }) => recorded.includes(labelOf({ kind: object.kind, metadata: object }))),
    ).toEqual([]);
  });

  const keepsItsFields = async ({ args, input, code, json: released }) => {
    const today = await json(args, input);
    const fields = new Set(fieldsOf(today.json));
    expect([...new Set(fieldsOf(released))].filter((field) => !fields.has(field))).toEqual([]);
    expect(today.code, today.json.unlisted?.join('\n')).toBe(code);
  };
  const commands = recording.commands.map((command) => [command.args.join(' '), command]);
  // `detach` ends the agent's work, so it comes last.
  const detach = commands.splice(-1);

  test.each(commands)('keep the JSON fields and the exit code of %s', (_, command) => keepsItsFields(command));

  /** Writes the id that the release gave the hold. */
  async function approveAsReleased(target) {
    const { metadata } = held.find(
      ({ metadata }) => metadata.namespace === target.namespace && metadata.name === target.name,
    );
    const { id } = JSON.parse(metadata.annotations['kascade.dev/hold']);
    await stage.service.annotate(target, { 'kascade.dev/approved': id });
  }

  test("take an old hold's id as the approval of a prune, a replace, a re-create and an adoption", async () => {
    const recreated = named(deploymentKind, 'holds', 'recreate-held');
    for (const target of [inHolds('prune-held'), inHolds('replace-held'), inHolds('adopt-held'), recreated])
      await approveAsReleased(target);

    await stage.source.gone(inHolds('prune-held'));
    await stage.service.until(inHolds('replace-held'), ({ data }) => data.key === 'two');
    await stage.service.until(inHolds('adopt-held'), ({ data }) => data.key === 'one');
    await stage.service.until(recreated, ({ spec }) => spec.template.spec.containers[0].image === 'two');
    expect(deleted()).toEqual([...QUEUED, 'prune-held', 'recreate-held'].sort());
  });

  test('go on with each budget where the release stood', async () => {
    const [exhausted, spending] = ['exhausted', 'spending'].map((set) => (name) => named(configMapKind, set, name));
    await stage.source.delete(exhausted('third'));
    await stage.held(exhausted('third'));
    await approveAsReleased(exhausted('second'));
    await stage.source.gone(exhausted('second'));

    await stage.source.delete(spending('second'));
    await stage.source.gone(spending('second'));
    await stage.source.delete(spending('third'));
    await stage.held(spending('third'));
  });

  test('finish a deletion that the release began', async () => {
    await stage.service.patch(inHolds('terminating'), { metadata: { finalizers: null } });
    await stage.source.gone(inHolds('terminating'));
  });

  test('remove related objects with their last primary, and keep those of a retained one', async () => {
    await stage.source.delete(ledger('orders'));
    await stage.source.gone(ledger('orders'));
    expect(await stage.source.get(relatedSecret('orders-connection'))).toBeUndefined();
    expect(await stage.service.get(relatedSecret('shared'))).toBeDefined();

    await stage.source.delete(ledger('carts'));
    await stage.source.gone(ledger('carts'));
    expect(await stage.service.get(relatedSecret('shared'))).toBeUndefined();
    expect(await stage.service.get(relatedSecret('kept'))).toBeDefined();
  });

  test("re-create a copy for its author's change", async () => {
    const before = copies.find(({ metadata }) => metadata.name === 'recreated');
    await stage.source.patch(before, { data: { key: 'three' } });
    const now = await stage.service.until(before, ({ data }) => data.key === 'three');
    expect(now.metadata.uid).not.toBe(before.metadata.uid);
  });

  test('take no field from an old copy when they first apply to it', async () => {
    await stage.service.patch(stage.set('kinds'), { spec: { syncOptions: null } });
    const ofKinds = copies.filter((it) => setOf(it) === 'kinds');
    expect(ofKinds).toHaveLength(42);
    await Promise.all(ofKinds.map((it) => stage.source.annotate(it, { 'example.com/edited': 'true' })));
    for (const before of ofKinds) {
      const now = await stage.service.until(before, ({ metadata }) => metadata.annotations['example.com/edited']);
      expect.soft(now, labelOf(before)).toMatchObject(lasting(before));
    }
  });

  test.each(detach)('keep the JSON fields and the exit code of %s', (_, command) => keepsItsFields(command));
});
