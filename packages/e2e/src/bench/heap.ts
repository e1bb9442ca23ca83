import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '@kascade/sandbox';
import type { Agent } from './agent.ts';
import type { Site } from './site.ts';

const HEAP_FILE = 'heap';

/** Makes a process write its heap's size, after a full collection, on SIGUSR2. */
export function heapProbe({ servers }: Site): Record<string, string> {
  const script = `import { writeFileSync } from 'node:fs';
    process.on('SIGUSR2', () => {
      gc();
      gc();
      const { heapUsed, arrayBuffers } = process.memoryUsage();
      writeFileSync(${JSON.stringify(join(servers.dir, HEAP_FILE))}, String(heapUsed + arrayBuffers));
    });`;
  return { NODE_OPTIONS: `--expose-gc --import=data:text/javascript;base64,${btoa(script)}` };
}

/** In bytes, of a replica that runs with {@link heapProbe}. */
export function heapOf({ site, stage }: Agent, replica = 'watcher'): Promise<number> {
  const file = join(site.servers.dir, HEAP_FILE);
  rmSync(file, { force: true });
  stage.replicas.get(replica)?.signal('SIGUSR2');
  return waitFor('the heap size', () => Number(readFileSync(file, 'utf8')));
}
