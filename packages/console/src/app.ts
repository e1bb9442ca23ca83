import { hasCode } from '@kascade/kube';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { z } from 'zod';
import { type Call, reading } from './call.ts';
import { contentPolicy } from './guards/content-policy.ts';
import { requireLoopbackHost } from './guards/host.ts';
import { requireOwnOrigin } from './guards/origin.ts';
import { requireSession } from './guards/session.ts';
import { pagesIn } from './pages.ts';
import { type Problem, Refusal } from './refusal.ts';
import type { Sessions } from './sessions.ts';

export interface AppOptions {
  calls: Record<string, Call>;
  /** The directory of the built pages. */
  pages: string;
  readOnly: boolean;
  sessions: Sessions;
  /** The token has been used, and `sessions` has a new one. */
  onSession(): void;
}

/** Enough to name 20,000 objects. */
const MAX_BODY_MIB = 16;

const limitBody = (mib: number) =>
  bodyLimit({
    maxSize: mib * 2 ** 20,
    onError() {
      throw new Refusal('too-large', `the request is larger than ${mib} MiB`);
    },
  });

async function answer(context: Context, call: Call): Promise<Response> {
  const request = await context.req.json<never>().catch(() => {
    throw new Refusal('bad-request', 'the request is not JSON');
  });
  return Response.json(await call.answer(request), { headers: { 'cache-control': 'no-store' } });
}

function refuse(error: Error, context: Context): Response {
  const { code, message, status } =
    error instanceof Refusal ? error : new Refusal(hasCode(error, 401, 403) ? 'forbidden' : 'failed', error.message);
  return context.json({ code, message } satisfies Problem, status);
}

/** The routes, each behind its guards. The pages hold no data, so they need no session. */
export function createApp({ calls, pages, readOnly, sessions, onSession }: AppOptions): Hono {
  const openSession = reading(z.object({ token: z.string() }), ({ token }) => {
    const session = sessions.open(token);
    if (!session) throw new Refusal('unauthenticated', 'this address has been used, or is of an earlier console');
    onSession();
    return { session };
  });

  const app = new Hono().onError(refuse).use(contentPolicy, requireLoopbackHost).use('/api/*', requireOwnOrigin);
  app.post('/api/session', limitBody(1), (context) => answer(context, openSession));
  app.use('/api/*', requireSession(sessions), limitBody(MAX_BODY_MIB));
  for (const [name, call] of Object.entries(calls)) {
    app.post(`/api/${name}`, (context) => {
      if (call.writes && readOnly) throw new Refusal('read-only', 'this console was started with --read-only');
      return answer(context, call);
    });
  }
  app.all('/api/*', () => {
    throw new Refusal('not-found', 'the console has no such call');
  });
  return app.route('/', pagesIn(pages));
}
