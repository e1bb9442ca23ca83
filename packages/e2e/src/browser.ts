import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { CHROMIUM } from './chromium.ts';

const OFFLINE = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

export const launchBrowser = (): Promise<Browser> =>
  chromium.launch({ executablePath: CHROMIUM, args: ['--disable-gpu', ...OFFLINE] });

export interface Visit {
  page: Page;
  /** Exceptions, breaches of the content policy, and requests to anywhere but the console. */
  faults: string[];
  /** The body of every answer to a call. */
  answers: string[];
  /** Goes to a path of the console, as by typing it. */
  open(path: string): Promise<unknown>;
}

/** Opens an address in a browser profile of its own. */
export async function visit(browser: Browser, address: string, options: BrowserContextOptions = {}): Promise<Visit> {
  const { origin } = new URL(address);
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  page.setDefaultTimeout(60_000);
  const faults: string[] = [];
  const answers: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => {
    // The browser logs every refused call, and tests provoke those.
    if (message.type() === 'error' && !message.text().startsWith('Failed to load resource'))
      faults.push(message.text());
  });
  page.on('request', (request) => {
    if (new URL(request.url()).origin !== origin) faults.push(`a request for ${request.url()}`);
  });
  page.on('response', async (response) => {
    if (response.url().includes('/api/')) answers.push(await response.text().catch(() => ''));
  });

  const reply = await page.goto(address);
  if (!reply?.ok()) throw new Error(`the console serves no page: ${await reply?.text()}`);
  await page.getByRole('navigation').waitFor();
  return { page, faults, answers, open: (path) => page.goto(origin + path) };
}
