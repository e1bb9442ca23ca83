import { startSandbox } from '@kascade/sandbox';
import type {} from 'vitest';
import type { TestProject } from 'vitest/node';
import { PROMTOOL } from './alerts.ts';
import { CHROMIUM } from './chromium.ts';
import { equip, type Servers } from './servers.ts';

declare module 'vitest' {
  interface ProvidedContext {
    servers: Servers;
  }
}

/** One sandbox for all test files. A test that stops a server starts a sandbox of its own. */
export default async function setup(project: TestProject) {
  if (!CHROMIUM) console.error("The console's tests are skipped: put chromium on PATH, or set CHROMIUM_BIN.");
  if (!PROMTOOL) console.error("The alerts' tests are skipped: put promtool on PATH, or set PROMTOOL_BIN.");
  // With KASCADE_TEST_DIR the logs stay there after the run.
  const sandbox = await startSandbox({ dir: process.env.KASCADE_TEST_DIR, audit: true, progress: console.error });
  project.provide('servers', await equip(sandbox));
  return () => sandbox.stop();
}
