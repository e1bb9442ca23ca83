import { readFileSync } from 'node:fs';
import { Bus } from '@kascade/bus';
import { type Sandbox, serviceNames, startSandbox } from '@kascade/sandbox';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { configMap, configMapKind, equip, Stage, uniqueName } from '../src/index.ts';

let sandbox: Sandbox;
let stage: Stage;
let namespace: string;

beforeAll(async () => {
  sandbox = await startSandbox();
  stage = await Stage.open(await equip(sandbox));
  namespace = await stage.namespace();
  await stage.applySet('maps', { resources: [{ ...configMapKind, namespaces: [namespace] }] });
});
afterAll(async () => {
  await stage?.close();
  await sandbox?.stop();
});

async function synced() {
  const source = configMap({ name: uniqueName('map'), namespace });
  await stage.source.apply(source);
  await stage.service.until(source);
  return source;
}

async function expectCleanedUpAfter(down: () => Promise<unknown>, up: () => Promise<unknown>) {
  const [source, bystander] = [await synced(), await synced()];
  await down();
  await stage.source.delete(source);
  expect(await stage.source.get(source)).toBeDefined();
  await up();
  await stage.source.gone(source);
  expect(await stage.service.get(source)).toBeUndefined();
  expect(await stage.service.get(bystander)).toBeDefined();
}

test.each(serviceNames)('a source deleted while the %s is down is cleaned up when it returns', (service) =>
  expectCleanedUpAfter(
    () => stage.stop(service, 'SIGKILL'),
    () => stage.start(service),
  ),
);

test('a source deleted while NATS is down is cleaned up when it returns', () =>
  expectCleanedUpAfter(sandbox.nats.stop, sandbox.nats.start));

test('a queued deletion outlives a wipe of NATS', () =>
  expectCleanedUpAfter(
    () => stage.stop('executor'),
    async () => {
      await expect.poll(() => stage.metric('policy', 'kascade_policy_backlog')).toBe(0);
      await sandbox.nats.wipe();
      await stage.start('executor');
    },
  ));

test('a source deleted while the service cluster is down is cleaned up when it returns', () =>
  expectCleanedUpAfter(sandbox.service.stopApiServer, sandbox.service.startApiServer));

test("the watches outlive a restart of the source's server", async () => {
  const source = await synced();
  await sandbox.source.stopApiServer();
  await sandbox.source.startApiServer();
  await stage.source.delete(source);
  await stage.source.gone(source);
  expect(await stage.service.get(source)).toBeUndefined();
});

test('an unreadable event is set aside and reported, and blocks nothing', async () => {
  const bus = await Bus.connect({ agent: stage.agent, natsUrl: sandbox.nats.url });
  try {
    const object = { kind: 'ConfigMap', workspace: '', namespace, name: 'any' };
    await bus.store(bus.subjects.ofObject('journal', 'observation', object), 'not JSON');
    await bus.store(bus.subjects.ofObject('journal', 'decision', object), '{"type":"decision","v":99}');
    await synced();
    for (const service of ['policy', 'executor']) {
      await expect.poll(() => stage.metric(service, `kascade_${service}_unreadable_events_total`)).toBe(1);
    }
    await expect.poll(() => readFileSync(stage.replicas.get('executor').logFile, 'utf8')).toContain('its format is 99');
    const filter = { subjects_filter: bus.subjects.unreadable() };
    const aside = async () => (await bus.manager.streams.info(bus.subjects.stream('journal'), filter)).state.subjects;
    await expect.poll(aside).toEqual({ [bus.subjects.unreadable()]: 2 });
  } finally {
    await bus.close();
  }
});

test('the three services log an object under one correlation id', async () => {
  const { metadata } = await synced();
  const idIn = (service) =>
    readFileSync(stage.replicas.get(service).logFile, 'utf8')
      .split('\n')
      .filter((line) => line.includes(`"object":"ConfigMap ${namespace}/${metadata.name}"`))
      .map((line) => JSON.parse(line).correlationId)[0];
  for (const service of serviceNames) await expect.poll(() => idIn(service)).toMatch(/^[0-9a-f-]{36}$/);
  expect([idIn('watcher'), idIn('policy')]).toEqual([idIn('executor'), idIn('executor')]);
});
