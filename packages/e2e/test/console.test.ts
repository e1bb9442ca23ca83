import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { copySetKind, markKeys } from '@kascade/api';
import { consoleAddress, startConsole } from '@kascade/sandbox';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { launchBrowser, visit } from '../src/browser.ts';
import { CHROMIUM } from '../src/chromium.ts';
import {
  configMap,
  configMapKind,
  database,
  databaseKind,
  deployment,
  deploymentKind,
  podKind,
  Stage,
  secret,
  secretKind,
  startProxy,
  uniqueName,
} from '../src/index.ts';
import { installPackage } from '../src/install.ts';

const servers = inject('servers');
const chosen = { chosen: 'yes' };

const addressOf = ({ apiVersion, kind, metadata: { namespace, name } }) =>
  `/objects/one?${new URLSearchParams({ apiVersion, kind, namespace, name })}`;
const see = (within, text) => within.getByText(text).first().waitFor();
const press = (within, name) => within.getByRole('button', { name, exact: true }).click();
const card = (page, name) => page.getByRole('region', { name, exact: true });
const textOf = async (locator) => (await locator.innerText()).replace(/\s+/g, ' ');

describe.skipIf(!CHROMIUM)('the console, from an installed package', { timeout: 240_000 }, () => {
  let stage: Stage;
  let entry: string;
  let browser;
  let shared;
  const consoles = [];

  async function openConsole({ env = {}, flags = [] } = {}) {
    const dir = join(servers.dir, uniqueName('console'));
    const server = await startConsole({ entry, dir, env: { ...stage.env, ...env }, flags });
    consoles.push(server);
    const address = consoleAddress(dir);
    return { server, dir, address, ...(await visit(browser, address)) };
  }

  /** A set of its own, in a namespace of its own, with its sources copied. */
  async function tenant(resource, spec, sourcesIn) {
    const namespace = await stage.namespace();
    await stage.applySet(namespace, { resources: [{ ...resource, namespaces: [namespace] }], ...spec });
    const sources = sourcesIn(namespace);
    for (const source of sources) await stage.source.apply(source);
    const copies = await Promise.all(sources.map((source) => stage.service.until(source)));
    return { namespace, sources, copies };
  }

  const databases = (spec, ...names) =>
    tenant(databaseKind, spec, (namespace) => names.map((name) => database({ namespace, name })));
  const confirmed = { syncOptions: ['Prune=confirm'] };

  async function deleteAndHold(...sources) {
    for (const source of sources) await stage.source.delete(source);
    await Promise.all(sources.map(stage.held));
  }

  beforeAll(async () => {
    [stage, entry, browser] = await Promise.all([
      Stage.open(servers),
      installPackage(join(servers.dir, uniqueName('package'))),
      launchBrowser(),
    ]);
    shared = await openConsole();
  });

  afterAll(async () => {
    await Promise.all([browser?.close(), stage?.close(), ...consoles.map((it) => it.stop('SIGKILL'))]);
  });

  test('an address works once, and the next is printed', async () => {
    await see(shared.page, 'There is no CopySet');
    expect(shared.page.url()).not.toContain('token');
    const { page } = await visit(browser, shared.address);
    await see(page, 'This browser has no session');
    await page.goto(consoleAddress(shared.dir));
    await see(page, 'Nothing needs a person');
    await page.close();
  });

  test('Overview changes by itself, and leads with what needs a person', async () => {
    const { page } = shared;
    const { namespace, sources } = await databases(
      { deletionBudget: { max: 1, per: '1h', scope: 'tenant' } },
      'a',
      'b',
      'c',
    );
    await see(card(page, namespace), '3 synced');
    await stage.source.delete(sources[0]);
    await stage.source.gone(sources[0]);
    await deleteAndHold(sources[1]);

    await see(card(page, 'Needs a person'), `A deletion budget of ${namespace} is exhausted`);
    await see(card(page, 'Needs a person'), '1 hold waits for an answer');
    await see(card(page, namespace), `${namespace}: 1 of 1 per 1h, exhausted`);
    await page.getByLabel('Period').selectOption('1h');
    await expect.poll(() => textOf(card(page, 'Deletions'))).toContain('1 deleted 1 held');

    await card(page, namespace).getByRole('link', { name: '1 held' }).click();
    await see(page, '1 of 2 objects');
    await expect.poll(() => textOf(page.getByRole('row').last())).toMatch(/^Database b .* Held$/);
  });

  test('Inbox approves and retains, after showing what goes along', async () => {
    const { page, open } = shared;
    const reference = 'spec.template.spec.imagePullSecrets.name';
    const related = [{ name: 'pull', origin: 'source', ...secretKind, reference }];
    const rules = [{ selector: { resourceTypes: ['Deployment'] }, ...confirmed }];
    const { namespace, sources } = await tenant(
      { ...deploymentKind, related },
      { garbageCollect: { rules } },
      (namespace) => {
        const apps = ['web', 'worker', 'kept'].map((name) => deployment({ namespace, name }));
        for (const { spec } of apps.slice(0, 2)) spec.template.spec.imagePullSecrets = [{ name: 'registry' }];
        return [...apps, secret({ namespace, name: 'registry' })];
      },
    );
    const [web, worker, kept, registry] = sources;
    const pods = () => stage.service.client.list({ ...podKind, namespace });
    await expect.poll(pods).toHaveLength(3);
    await deleteAndHold(web, worker, kept);

    await open('/inbox');
    const dialog = page.getByRole('dialog');
    const bar = card(page, 'Selection');
    await page.getByLabel('Select Deployment web').check();
    await press(bar, 'Approve 1');
    await see(dialog, 'This deletes 3 objects');
    await expect.poll(() => textOf(dialog)).toMatch(/Pod web-\S+ Goes Secret registry Stays/);
    await press(dialog, 'Cancel');

    // The Secret goes only with both of its primaries.
    await page.getByLabel('Select Deployment worker').check();
    await press(bar, 'Approve 2');
    await see(dialog, 'This deletes 7 objects');
    expect((await stage.service.get(web)).metadata.annotations).not.toHaveProperty([markKeys.approved]);
    await press(dialog, 'Approve 2 holds');
    for (const gone of [web, worker, registry]) await stage.service.gone(gone);
    await expect.poll(pods).toHaveLength(1);

    await see(card(page, namespace), '1 held');
    await card(page, namespace).getByRole('button', { name: 'Retain' }).focus();
    await page.keyboard.press('Enter');
    await see(dialog, 'its source is released');
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await stage.source.gone(kept);
    expect((await stage.service.get(kept)).metadata.labels[markKeys.stateLabel]).toBe('retained');
    await card(page, namespace).waitFor({ state: 'detached' });
    await page.locator('main:focus, main a:focus').waitFor();
  });

  test('Inbox restores and purges what is scheduled', async () => {
    const { page, open } = shared;
    const { namespace, sources, copies } = await databases({ garbageCollect: { gracePeriod: '2h' } }, 'back', 'purged');
    const [back, purged] = sources;
    for (const source of sources) await stage.source.delete(source);
    await open('/');
    await see(page, '2 copies are scheduled for deletion');
    await open('/inbox?status=scheduled');
    const rowOf = (name) => card(page, namespace).getByRole('listitem').filter({ hasText: name });
    await expect.poll(() => textOf(rowOf('back'))).toMatch(/Scheduled goes in 1h 5\dm/);

    const dialog = page.getByRole('dialog');
    await press(rowOf('back'), 'Restore');
    await press(dialog, 'Restore 1 source');
    await see(page, 'Restored 1 source');
    expect((await stage.source.get(back)).spec).toEqual(back.spec);
    const copy = await stage.service.until(back, (it) => !it.metadata.labels[markKeys.stateLabel]);
    expect(copy.metadata.uid).toBe(copies[0].metadata.uid);

    await press(rowOf('purged'), 'Purge');
    await see(dialog, 'This deletes 1 object, and cannot be undone');
    await press(dialog, 'Purge 1 copy');
    await stage.service.gone(purged);
    await see(page, 'Nothing matches');
  });

  test('a hold that changes while its dialog is open is not approved', async () => {
    const { page, open } = shared;
    const { namespace, sources } = await databases(confirmed, 'same', 'changed');
    const [same, changed] = sources;
    await deleteAndHold(same, changed);
    await open(`/inbox?search=${namespace}`);
    await page.getByLabel('Select all 2').check();
    await press(card(page, 'Selection'), 'Approve 2');
    const dialog = page.getByRole('dialog');
    await see(dialog, 'This deletes 2 objects');

    await stage.source.annotate(changed, { 'syncagent.kcp.io/deletion-propagation-policy': 'orphan' });
    await stage.service.until(changed, (it) => it.metadata.annotations[markKeys.hold].includes('orphan'));
    await press(dialog, 'Approve 2 holds');
    await see(dialog, 'Approved 1 of 2 holds');
    await expect
      .poll(() => textOf(dialog))
      .toMatch(/Database changed .*the hold has ended or changed since it was shown/);
    await stage.service.gone(same);
    expect((await stage.service.get(changed)).metadata.annotations).not.toHaveProperty([markKeys.approved]);
  });

  test('Objects keeps its search and filters in the address', async () => {
    const { page, open } = shared;
    const { namespace } = await databases({}, 'orders', 'orders-eu', 'users');
    await open('/objects');
    await page.getByLabel('Tenant').selectOption(namespace);
    await page.getByLabel('Search').pressSequentially('database/ORDERS');
    await page.waitForURL(/ORDERS/);
    await page.reload();
    const names = () => page.getByRole('table').getByRole('link').allInnerTexts();
    await expect.poll(names).toEqual(['Database orders', 'Database orders-eu']);
    expect(await page.getByLabel('Search').inputValue()).toBe('database/ORDERS');
    await page.getByLabel('Search').fill('nothing');
    await see(page, 'No object matches');
  });

  test('one object has its settings, its dependents and, after it is gone, its timeline', async () => {
    const { page, open } = shared;
    const markup = '<img src=x onerror=alert(1)>';
    const annotations = {
      'kascade.dev/sync-options': 'Force=never',
      'syncagent.kcp.io/deletion-propagation-policy': markup,
    };
    const { namespace, sources, copies } = await tenant(
      databaseKind,
      { syncOptions: ['Replace=confirm'] },
      (namespace) => [database({ namespace, name: 'orders', annotations })],
    );
    const ownerOf = ({ apiVersion, kind, metadata: { name, uid } }) => ({ apiVersion, kind, name, uid });
    const other = await stage.service.apply(configMap({ namespace, name: 'other' }));
    const [own, both] = [[copies[0]], [copies[0], other]].map((owners) => owners.map(ownerOf));
    await stage.service.apply(configMap({ namespace, name: 'own', ownerReferences: own }));
    await stage.service.apply(configMap({ namespace, name: 'shared', ownerReferences: both }));

    await open(addressOf(sources[0]));
    await expect
      .poll(() => textOf(card(page, 'Settings')))
      .toContain("Replace confirm the set Force never the source's annotation");
    await expect
      .poll(() => textOf(card(page, 'If the source were deleted')))
      .toMatch(/ConfigMap own Goes ConfigMap shared Stays .*also owned by ConfigMap other/);
    await see(page, markup);
    expect(await page.locator('main img').count()).toBe(0);

    await stage.source.delete(sources[0]);
    await see(page, 'Only its history is known');
    await open('/');
    await card(page, 'Deletions').getByRole('link', { name: 'Database orders' }).click();
    await expect
      .poll(() => textOf(card(page, 'Timeline')))
      .toMatch(/Delete done .*The source was deleted.* Create done/);
  });

  test("one object has its dependencies and its diff, and no Secret's value reaches the browser", async () => {
    const { page, open, answers } = shared;
    const [before, after] = ['correct-horse', 'battery-staple'];
    const annotations = (namespace) => ({ 'config.kubernetes.io/depends-on': `/namespaces/${namespace}/Secret/root` });
    const quoting = (password) => ({
      'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({ stringData: { password } }),
      'example.com/original': password,
    });
    const sealed = (namespace, password, labels) =>
      secret(
        { namespace, name: 'login', labels, annotations: { ...annotations(namespace), ...quoting(password) } },
        { password },
      );
    const spec = { syncOptions: ['Replace=confirm'], garbageCollect: { order: 'dependency' } };
    const { namespace, sources } = await tenant(secretKind, spec, (namespace) => [
      secret({ namespace, name: 'root' }),
      sealed(namespace, before, { tier: 'one' }),
    ]);
    await stage.source.apply(sealed(namespace, after, { tier: 'two' }));
    await stage.held(sources[1]);

    await open(addressOf(sources[1]));
    await expect.poll(() => textOf(card(page, 'If the source were deleted'))).toContain('Secret root Stays Dependency');
    await expect
      .poll(() => textOf(card(page, 'Diff')))
      .toMatch(/\/data\/password .*hidden.*\/metadata\/labels\/tier .*"one" .*"two"/);
    await see(card(page, 'Timeline'), 'held');
    await open(`/what-if?set=${namespace}`);
    await page.getByRole('textbox').press('ControlOrMeta+End');
    await page.keyboard.insertText('# Only a draft that was edited is planned.');
    await see(card(page, 'Plan for live objects'), 'would get no step now');
    await see(card(page, 'Replay of the past'), /Decisions? replayed/);
    await open(addressOf(sources[1]));
    await press(page, 'Approve');
    await press(page.getByRole('dialog'), 'Approve 1 hold');
    await see(card(page, 'Diff'), 'The copy matches its source');
    expect((await stage.service.get(sources[1])).data.password).toBe(btoa(after));
    expect(answers.join()).toContain('/data/password');
    for (const value of [before, after, btoa(before), btoa(after)]) expect(answers.join()).not.toContain(value);
  });

  test('Sync shows the dry run of its options, and does no more than that', async () => {
    const { page, open } = shared;
    const resource = { ...configMapKind, selector: { matchLabels: chosen } };
    const { namespace, sources } = await tenant(resource, {}, (namespace) =>
      ['first', 'second', 'wanted'].map((name) => configMap({ namespace, name, labels: chosen })),
    );
    const [first, second, wanted] = sources;
    const deselect = (source) => stage.source.patch(source, { metadata: { labels: null } });
    await deselect(first);
    await open(`/sync?set=${namespace}`);
    await see(card(page, 'Dry run'), '1 stray');
    await page.getByRole('checkbox', { name: /^Prune/ }).click();
    await see(card(page, 'Dry run'), '1 delete');

    const dialog = page.getByRole('dialog');
    await press(page, 'Sync…');
    await see(dialog, '1 delete');
    await deselect(second);
    await see(page, '2 delete');
    await press(dialog, 'Sync');
    await see(dialog, `It would now also delete ConfigMap ${namespace}/second, which was not shown`);
    await press(dialog, 'Cancel');
    expect(await stage.service.get(first)).toBeDefined();

    await press(page, 'Sync…');
    await press(dialog, 'Sync');
    await see(page, 'Succeeded');
    await see(page, '2 done');
    for (const gone of [first, second]) await stage.service.gone(gone);
    expect(await stage.service.get(wanted)).toBeDefined();
  });

  test('What if plans and replays a draft, and applies nothing', async () => {
    const { page, open } = shared;
    const { namespace, sources } = await databases({}, 'deleted', 'live');
    await stage.source.delete(sources[0]);
    await stage.source.gone(sources[0]);
    await open(`/what-if?set=${namespace}`);
    await see(card(page, 'Draft'), 'kind: Database');
    await page.getByRole('textbox').press('ControlOrMeta+End');
    await page.keyboard.insertText('  syncOptions: [Delete=maybe]');
    await see(page.getByRole('alert'), /^Line 12: spec.syncOptions\[0\]/);

    for (const _ of 'maybe]') await page.keyboard.press('Backspace');
    await page.keyboard.insertText('confirm]');
    await expect.poll(() => textOf(card(page, 'Plan for live objects'))).toContain('Delete always → confirm 1 object');
    await see(card(page, 'Replay of the past'), '1 deletion would have been held');
    expect((await stage.service.get(stage.set(namespace))).spec).not.toHaveProperty('syncOptions');
  });

  test("under a mapping, pages name the copy, and a draft shows its fields but nothing of a Secret's", async () => {
    const { page, open, answers } = shared;
    const namespace = await stage.namespace();
    const naming = { name: 'copy-$remoteName' };
    const related = [{ name: 'it', origin: 'source', ...configMapKind, template: 'extra', copyAs: secretKind }];
    const rules = [{ selector: { resourceTypes: ['Secret'] }, ...confirmed }];
    const entry = { ...secretKind, namespaces: [namespace], naming, related };
    await stage.applySet(namespace, { resources: [entry], garbageCollect: { rules } });
    const source = secret({ namespace, name: 'login' }, { user: 'hunter' });
    for (const it of [configMap({ namespace, name: 'extra' }, {}), source]) await stage.source.apply(it);
    for (const name of ['copy-login', 'extra']) await stage.service.until({ ...secretKind, namespace, name });

    await open(`/what-if?set=${namespace}`);
    const steps = [{ cel: { path: 'metadata.labels.user', expression: 'self.data.user' } }];
    const spec = { resources: [{ ...entry, mutation: { spec: steps } }] };
    await page.getByRole('textbox').press('ControlOrMeta+a');
    await page.keyboard.press('Backspace');
    await page.keyboard.insertText(JSON.stringify({ ...copySetKind, metadata: { name: namespace }, spec }));
    await expect.poll(() => textOf(card(page, 'Plan for live objects'))).toMatch(/\/metadata\/labels\S* .*hidden/);
    await see(card(page, 'Replay of the past'), 'cannot tell what another mapping would have written');
    expect(answers.join()).not.toContain(btoa('hunter'));

    await stage.source.delete(source);
    await open(`/inbox?search=${namespace}/copy-login`);
    await press(card(page, namespace), 'Approve');
    const dialog = page.getByRole('dialog');
    await see(dialog, `Copied as Secret ${namespace}/copy-login`);
    await see(dialog, `Copied as Secret ${namespace}/extra`);
    await expect.poll(() => textOf(dialog)).toContain('Secret × 2');
    await press(dialog, 'Cancel');
  });

  test('every page fits a phone, breaks no content policy, and loads nothing from elsewhere', async () => {
    const { page, open, faults } = shared;
    await page.setViewportSize({ width: 360, height: 720 });
    const { sources } = await databases(confirmed, `long-${'x'.repeat(120)}`);
    await deleteAndHold(...sources);
    const pages = { '/': 'scheduled', '/inbox': 'long-x', '/objects': 'Database', '/sync': 'Why', '/what-if': 'kind:' };
    for (const [path, text] of Object.entries({ ...pages, [addressOf(sources[0])]: 'Goes' })) {
      await open(path === '/sync' ? `${path}?set=${sources[0].metadata.namespace}` : path);
      await page.locator('main').getByText(text).first().waitFor({ state: 'attached' });
      expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(360);
    }
    expect(faults).toEqual([]);
  });

  test('read-only, without NATS, forbidden, and disconnected, it says so and shows what it can', async ({
    onTestFinished,
  }) => {
    const { namespace, sources } = await databases(confirmed, 'orders');
    await deleteAndHold(...sources);
    await stage.applySet('regions', {
      resources: [{ apiVersion: 'example.com/v1', kind: 'Region', selector: { matchLabels: { of: namespace } } }],
    });
    const deadBus = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    await once(deadBus, 'listening');
    const proxy = await startProxy(servers.source, servers);
    onTestFinished(async () => {
      deadBus.close();
      await proxy.close();
    });
    const forbidden = { status: 403, body: { kind: 'Status', reason: 'Forbidden', message: 'no right to regions' } };
    proxy.intercept(({ url }) => (url.includes('/v1/regions') ? forbidden : undefined));
    const env = {
      KASCADE_NATS_URL: `127.0.0.1:${deadBus.address().port}`,
      KASCADE_SOURCE_KUBECONFIG: proxy.kubeconfig,
    };
    const { page, open, server } = await openConsole({ env, flags: ['--read-only'] });

    await see(page, 'History is not available');
    await see(page, /Region.example.com cannot be listed on the source: .*no right to regions/);
    await open('/sync?set=regions');
    await see(card(page, 'Dry run'), 'The dry run would be incomplete');
    await open('/objects?search=nothing');
    await see(page, 'There may be objects that cannot be seen');
    await open('/inbox?search=nothing');
    await see(page, 'There may be holds among the objects that cannot be seen');
    proxy.intercept(undefined);
    await see(page, 'Nothing matches');

    await page.getByLabel('Search').fill(namespace);
    await see(card(page, namespace), 'orders');
    await see(page, 'Read-only');
    expect(await page.locator('main').getByRole('button').count()).toBe(0);

    expect(await server.stop()).toBe(0);
    await see(page, 'The console does not answer');
    await see(card(page, namespace), 'orders');
  });
});
