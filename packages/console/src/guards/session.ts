import type { MiddlewareHandler } from 'hono';
import { Refusal } from '../refusal.ts';
import type { Sessions } from '../sessions.ts';

/** Keeps out other local users. The secret is no cookie, since a browser sends those to every port of a host. */
export const requireSession =
  (sessions: Sessions): MiddlewareHandler =>
  (context, next) => {
    const [, secret = ''] = context.req.header('authorization')?.match(/^Bearer (.+)$/) ?? [];
    if (sessions.has(secret)) return next();
    throw new Refusal('unauthenticated', 'this browser has no session');
  };
