import { fileURLToPath } from 'node:url';
import { copySetKind, finalizerOf, SET_FINALIZER } from '@kascade/api';
import { Catalog, describeSource, Inventory } from '@kascade/inventory';
import { LiveSnapshot } from '@kascade/operations';
import { expect, onTestFinished, test } from 'vitest';
import { callsOf } from '../../console/src/calls/index.ts';
import { serve } from '../../console/src/serve.ts';
import { launchBrowser, visit } from '../src/browser.ts';
import { CHROMIUM } from '../src/chromium.ts';
import { databaseKind } from '../src/index.ts';

const identity = { agent: 'large', agentNamespace: 'kascade-system' };
const pages = fileURLToPath(new URL('../../console-ui/dist', import.meta.url));
const padded = (number: number) => String(number).padStart(5, '0');

/** An inventory that is fed by hand: each of 1,000 tenants has 20 sources. */
function feed() {
  const inventory = new Inventory(identity);
  const metadata = { name: 'databases', finalizers: [SET_FINALIZER] };
  inventory.configure(
    new Catalog(identity, [{ ...copySetKind, metadata, spec: { resources: [databaseKind] } }], undefined),
  );
  const listed = { state: 'listed', plural: 'databases' };
  inventory.setServiceWatch(databaseKind, listed);
  inventory.setSourceWatch(databaseKind, '', listed);
  const add = (index: number) => {
    const name = { workspace: '', namespace: `team-${padded(Math.floor(index / 20))}`, name: `db-${padded(index)}` };
    const metadata = { ...name, uid: name.name, resourceVersion: '1', finalizers: [finalizerOf(identity.agent)] };
    inventory.putSource(databaseKind, '', name, describeSource(identity.agent, databaseKind, { metadata }, []));
  };
  for (let index = 0; index < 20_000; index++) add(index);
  return { inventory, add };
}

test.skipIf(!CHROMIUM)('of 20,000 objects, the page draws and fetches only those near the view', async () => {
  const { inventory, add } = feed();
  const calls = callsOf({ live: new LiveSnapshot(identity, inventory), readOnly: true });
  const stopping = new AbortController();
  const browser = await launchBrowser();
  onTestFinished(() => browser.close().finally(() => stopping.abort()));
  const addresses: string[] = [];
  await serve({ calls, pages, readOnly: true, port: 0, onAddress: (it) => addresses.push(it) }, stopping.signal);
  const { page, answers, faults } = await visit(browser, addresses[0].replace('/#', '/objects#'));

  await page.getByText('20,000 objects').waitFor();
  await page.getByText('db-00000').waitFor();
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  await page.getByText('db-19999').waitFor();
  expect(await page.getByRole('row').count()).toBeLessThan(50);
  add(20_000);
  await page.getByText('db-20000').waitFor();

  await page.getByLabel('Search').fill('db-1234');
  await page.getByText('10 of 20,001 objects').waitFor();
  await page.getByLabel('Tenant').selectOption('team-00617');
  await expect.poll(() => page.getByRole('table').getByRole('link').first().innerText()).toBe('Database db-12340');
  expect(Math.max(...answers.map(({ length }) => length))).toBeLessThan(100_000);
  expect(faults).toEqual([]);
});
