import type { MiddlewareHandler } from 'hono';
import { Refusal } from '../refusal.ts';

/** Any port will do, so that a forwarded one works. */
const LOOPBACK = /^(127\.0\.0\.1|localhost)(:\d+)?$/;

/** Keeps out a site that has pointed its own name at loopback (DNS rebinding). */
export const requireLoopbackHost: MiddlewareHandler = (context, next) => {
  if (LOOPBACK.test(context.req.header('host') ?? '')) return next();
  throw new Refusal('foreign', 'the console answers only to the names 127.0.0.1 and localhost');
};
