import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { Refusal } from './refusal.ts';

/** Serves the built pages from a directory. Every address but an asset's gets the one document, which routes itself. */
export function pagesIn(directory: string): Hono {
  return new Hono()
    .get('/assets/*', serveStatic({ root: directory }), (context) => context.notFound())
    .get('*', async (context) => {
      const document = await readFile(join(directory, 'index.html'), 'utf8').catch((error: Error) => {
        throw new Refusal('failed', `the pages are not built: run npm run build (${error.message})`);
      });
      return context.html(document);
    });
}
