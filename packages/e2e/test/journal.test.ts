import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { copySetKind, objectOf, sourceKeys } from '@kascade/api';
import { Bus } from '@kascade/bus';
import { waitFor } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import {
  configMap,
  configMapKind,
  database,
  databaseKind,
  deployment,
  deploymentKind,
  ENTRY,
  job,
  jobKind,
  runKascade,
  Stage,
  secret,
  secretKind,
} from '../src/index.ts';

const servers = inject('servers');
const PASSWORDS = ['first-hunter2', 'second-hunter2', 'third-hunter2', 'returned-hunter2'];
let stage: Stage;
let bus: Bus;
let namespace: string;
let exported: string;

const meta = (name: string, options?: string) => ({
  name,
  namespace,
  annotations: options ? { [sourceKeys.syncOptions]: options } : {},
});
const spec = (rules: object[] = []) => ({
  resources: [
    ...[jobKind, deploymentKind, configMapKind].map((kind) => ({ ...kind, namespaces: [namespace] })),
    { ...secretKind, namespaces: [namespace], selector: { matchLabels: { copy: 'yes' } } },
    {
      ...databaseKind,
      namespaces: [namespace],
      syncStatus: true,
      related: [{ name: 'connection', origin: 'service', ...secretKind, selector: { matchLabels: { for: 'db' } } }],
    },
  ],
  garbageCollect: { rules },
});
const confirmLedger = { selector: { resourceNames: ['ledger'] }, syncOptions: ['Prune=confirm'] };

function saved(name: string, text: string): string {
  const path = join(servers.dir, `${stage.agent}-${name}`);
  writeFileSync(path, text);
  return path;
}
const setFile = (name: string, changed: object) =>
  saved(name, JSON.stringify({ ...copySetKind, metadata: { name: 'all' }, spec: changed }));

/** Knows the agent and the bus, and no cluster. */
const onCall = (args: string[]) =>
  runKascade(args, { env: { KASCADE_AGENT: stage.agent, KASCADE_NATS_URL: servers.natsUrl, KUBECONFIG: '/absent' } });
const history = async (...args: string[]) => JSON.parse((await onCall(['history', ...args, '-o', 'json'])).stdout);

async function copied(source) {
  await stage.source.apply(source);
  return stage.service.until(source);
}
async function deleted(source) {
  await stage.source.delete(source);
  await stage.source.gone(source);
}

/** The stories of the run. Between them they have every kind of step. */
const stories = {
  async updated() {
    await copied(configMap(meta('web')));
    await stage.source.apply(configMap(meta('web'), { key: 'two' }));
    await stage.service.until(configMap(meta('web')), (it) => it.data.key === 'two');
    await stage.source.apply(configMap(meta('web', 'Replace=always'), { key: 'three' }));
    await stage.service.until(configMap(meta('web')), (it) => it.data.key === 'three');
    await copied(deployment(meta('web')));
    await deleted(deployment(meta('web')));
  },
  async recreated() {
    const zoned = (zone: string) => database(meta('moved', 'Force=if-immutable-fields-updated'), { size: zone.length });
    const { metadata } = await copied(zoned('a'));
    await stage.service.patch(zoned('a'), { spec: { zone: 'east' } });
    await stage.source.apply({ ...zoned('bb'), spec: { zone: 'west' } });
    await stage.service.until(zoned('bb'), (it) => it.metadata.uid !== metadata.uid);
  },
  async retained() {
    await copied(configMap(meta('kept')));
    await stage.source.annotate(configMap(meta('kept')), { [sourceKeys.syncOptions]: 'Delete=never' });
    await stage.service.until(configMap(meta('kept')), (it) => JSON.stringify(it).includes('Delete=never'));
    await deleted(configMap(meta('kept')));
  },
  async adopted() {
    await stage.service.apply(configMap(meta('found')));
    await stage.source.apply(configMap(meta('found')));
    await waitFor('the conflict', async () => (await stage.source.events(configMap(meta('found')))).length > 0);
    await stage.request({ set: 'all', adopt: true, selector: { resourceNames: ['found'] } });
  },
  async foreground() {
    const source = job({ name: 'backup', namespace, annotations: { [sourceKeys.propagation]: 'foreground' } });
    await copied(source);
    await deleted(source);
  },
  async secret() {
    const version = (password = '') => secret({ name: 'login', namespace, labels: { copy: 'yes' } }, { password });
    const apply = (password?: string) =>
      stage.kubectl('source', ['apply', '-f', '-'], { input: JSON.stringify(version(password)) });
    await apply(PASSWORDS[0]);
    await stage.service.until(version());
    await stage.service.patch(version(), { immutable: true });
    await apply(PASSWORDS[1]);
    await stage.source.event(version(), 'UpdateRefused');
    await apply(PASSWORDS[2]);
    expect(JSON.stringify((await stage.source.get(version()))?.metadata.annotations)).toContain(PASSWORDS[2]);
    await deleted(version());
  },
};

async function sentBack() {
  const primary = database(meta('orders'));
  const returned = secret({ name: 'connection', namespace, labels: { for: 'db' } }, { password: PASSWORDS[3] });
  await copied(primary);
  await stage.service.patch(primary, { status: { ready: true } }, 'status');
  await stage.source.until(primary, (it) => it.status);
  await stage.service.apply(returned);
  await stage.source.until(returned);
  await Promise.all([deleted(primary), deleted(database(meta('moved')))]);
  await stage.source.gone(returned);
}

async function approved() {
  const ledger = configMap(meta('ledger'));
  await copied(ledger);
  await stage.applySet('all', spec([confirmLedger]));
  await stage.source.delete(ledger);
  await stage.approve(ledger);
  await stage.source.gone(ledger);
}

beforeAll(async () => {
  stage = await Stage.open(servers);
  bus = await Bus.connect({ agent: stage.agent, natsUrl: servers.natsUrl }, 'test');
  namespace = await stage.namespace();
  await stage.service.makeNamespace(namespace);
  await stage.applySet('all', spec());
  await Promise.all(Object.values(stories).map((story) => story()));
  await Promise.all([sentBack(), approved()]);

  await stage.stop('watcher');
  await waitFor(
    'the queues to empty',
    async () => (await bus.backlog('policy')) + (await bus.backlog('executor')) === 0,
  );
  exported = (await onCall(['export'])).stdout;
  saved('journal.jsonl', exported);
});
afterAll(() => Promise.all([stage.close(), bus.close()]));

const records = () =>
  exported
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

describe.concurrent('replay', () => {
  test('a run with every kind of step and an edited set has no difference, from the bus or from its export', async () => {
    const outcomes = records().filter(({ type }) => type === 'outcome');
    const steps = 'create update replace recreate mark hold adopt delete keep release status send-back withdraw none';
    expect(new Set(outcomes.map(({ action }) => action))).toEqual(new Set(steps.split(' ')));
    expect(records().filter((it) => it.configuration?.set).length).toBe(2);

    const decisions = new Set(records().flatMap(({ type, id }) => (type === 'decision' ? id : []))).size;
    const runs = [onCall(['replay', '-o', 'json']), runKascade(['replay', '-', '-o', 'json'], { input: exported })];
    for (const { code, stdout } of await Promise.all(runs)) {
      expect(JSON.parse(stdout)).toMatchObject({ decisions, undecided: 0, differences: { count: 0 } });
      expect(code).toBe(0);
    }
  });

  test('a changed rule shows exactly the objects that it touches', async () => {
    const rule = { selector: { resourceTypes: ['Job', 'Deployment'] }, syncOptions: ['Delete=confirm'] };
    const file = setFile('held.json', spec([confirmLedger, rule]));
    const { code, stdout } = await onCall(['replay', '--with', file, '-o', 'json']);
    const { summary, changes } = JSON.parse(stdout).whatIf;
    expect(summary).toEqual([{ objects: 2, text: '2 deletions would have been held' }]);
    expect(changes.listed.map(({ object }) => `${object.kind}/${object.name}`).sort()).toEqual([
      'Deployment/web',
      'Job/backup',
    ]);
    expect(code).toBe(1);
  });
});

describe.concurrent('history', () => {
  test('finds an object by its name alone', async () => {
    const found = await history('cm/ledger', '--step', 'delete');
    expect(found.map(({ outcome }) => outcome.object.namespace)).toContain(namespace);
  });

  test('tells why an object that is gone was deleted', async () => {
    const { stdout } = await onCall(['history', 'cm/ledger', '-n', namespace]);
    const story = [
      'create: done',
      'The configuration of the set all has changed',
      'hold: held',
      String.raw`Prune=confirm \(rule 0\)`,
      'delete: done',
      'an operator approved the hold',
      'DELETE configmaps: 200',
      String.raw`\d+ ms to carry out`,
    ];
    expect(stdout).toMatch(new RegExp(story.join('.*'), 's'));
  });

  test('names the request that allowed a step', async () => {
    const { stdout } = await onCall(['history', 'configmap/found', '-n', namespace, '--step', 'adopt']);
    expect(stdout).toMatch(/SyncRequest request-\w+ \(adopt\)/);
  });

  test('says what it has when the kind is wrong', async () => {
    const { code, stderr } = await onCall(['history', 'job/ledger', '-n', namespace]);
    expect(stderr).toContain(`it has ConfigMap ${namespace}/ledger`);
    expect(code).toBe(1);
  });

  test('filters by set, step and time', async () => {
    const deletions = await history('--set', 'all', '--step', 'delete');
    const done = deletions.filter(({ outcome }) => outcome.result === 'done').map(({ outcome }) => outcome.object.name);
    expect(done.sort()).toEqual(['backup', 'ledger', 'login', 'moved', 'orders', 'web']);
    expect(await history('--set', 'other')).toEqual([]);

    const [created] = await history('cm/ledger', '-n', namespace);
    const names = async (flag: string) =>
      (await history(flag, created.observation.at, '--step', 'delete')).map((it) => it.outcome?.object.name);
    const [before, after] = await Promise.all([names('--until'), names('--since')]);
    expect([before.includes('backup'), before.includes('ledger')]).toEqual([true, false]);
    expect([after.includes('backup'), after.includes('ledger')]).toEqual([false, true]);
  });

  test("a Secret's data is in no stream, export or log", async () => {
    const refusals = (await history('secret/login', '-n', namespace)).filter((it) => it.outcome?.result === 'refused');
    expect(refusals[0].outcome.message).toContain('withheld');

    const texts = [exported];
    for (const service of ['watcher', 'policy', 'executor']) {
      texts.push(readFileSync(join(servers.dir, stage.agentNamespace, 'logs', `${service}.log`), 'utf8'));
    }
    for (const stream of ['journal', 'deletions', 'configurations'] as const) {
      const name = bus.subjects.stream(stream);
      const { last_seq } = (await bus.manager.streams.info(name)).state;
      for (let seq = 1; seq <= last_seq; seq++)
        texts.push((await bus.manager.streams.getMessage(name, { seq })).string());
    }
    for (const password of PASSWORDS) {
      expect(texts.join()).not.toContain(password);
      expect(texts.join()).not.toContain(Buffer.from(password).toString('base64'));
    }
  });
});

/** Runs a command, and returns what it sent to NATS and what it got, as a relay between the two saw it. */
async function overheard(args: string[]) {
  const traffic = { sent: '', received: '' };
  const { hostname, port } = new URL(servers.natsUrl);
  const relay = createServer((client) => {
    const server = connect(Number(port), hostname);
    client.on('data', (data) => Object.assign(traffic, { sent: traffic.sent + data }));
    server.on('data', (data) => Object.assign(traffic, { received: traffic.received + data }));
    pipeline(client, server, client, () => {});
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  const { code } = await onCall([...args, '--nats-url', `127.0.0.1:${relay.address().port}`]).finally(() =>
    relay.close(),
  );
  return { code, ...traffic };
}

describe.concurrent('on the wire', () => {
  test('replay only asks for what is stored', async () => {
    const { code, sent } = await overheard(['replay']);
    const requests = [...sent.matchAll(/^H?PUB (\S+?)(\.kascade_\S+)? /gm)].map(([, subject]) => subject);
    expect(new Set(requests)).toEqual(new Set(['$JS.API.STREAM.INFO', '$JS.API.STREAM.MSG.GET']));
    expect(code).toBe(0);
  });

  test("the history of one object fetches no other's events", async () => {
    const { received } = await overheard(['history', 'jobs/backup', '-n', namespace]);
    const events = [...received.matchAll(/"data":"([^"]+)"/g)]
      .map(([, data]) => JSON.parse(Buffer.from(data, 'base64').toString()))
      .filter(({ type }) => type);
    expect(new Set(events.map((event) => objectOf(event).name))).toEqual(new Set(['backup']));
  });
});

test('--follow shows the steps of an object that does not exist yet', async () => {
  const args = [ENTRY, 'history', 'cm/later', '-n', namespace, '--follow'];
  const child = spawn(process.execPath, args, { env: { ...process.env, ...stage.env } });
  let shown = '';
  child.stdout.on('data', (data) => {
    shown += data;
  });
  try {
    await stage.start('watcher');
    await copied(configMap(meta('later')));
    await waitFor('the creation', async () => shown.includes('create: done'));
    await deleted(configMap(meta('later')));
    await waitFor('the deletion', async () => shown.includes('delete: done'));
    expect(shown.match(/create: done/g)).toHaveLength(1);
  } finally {
    child.kill();
  }
});

test("routine updates do not push a deletion's history out", async () => {
  await stage.stop('policy');
  await stage.start('policy', { env: { KASCADE_JOURNAL_MAX_MIB: '1' } });
  const journal = async () => (await bus.manager.streams.info(bus.subjects.stream('journal'))).state;
  const { last_seq } = await journal();
  const labels = Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`label-${index}`, 'x'.repeat(63)]));
  for (let round = 0; (await journal()).first_seq <= last_seq; round++) {
    const busy = configMap({ name: 'busy', namespace, labels }, { round: `${round}` });
    await stage.source.apply(busy);
    await stage.service.until(busy, (it) => it.data.round === `${round}`);
  }

  const { stdout, stderr } = await onCall(['history', 'cm/ledger', '-n', namespace]);
  expect(stderr).toContain('only deletion history is kept');
  expect(stdout).not.toContain('create: done');
  expect(stdout).toMatch(/hold: held.*delete: done.*Prune=confirm \(rule 0\).*an operator approved/s);
  const replayed = await onCall([
    'replay',
    '--object',
    'cm/ledger',
    '-n',
    namespace,
    '--with',
    setFile('plain.json', spec()),
  ]);
  expect(replayed.stdout).toContain('1 held deletion would have gone ahead');
});
