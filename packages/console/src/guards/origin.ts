import type { MiddlewareHandler } from 'hono';
import { Refusal } from '../refusal.ts';

/** Keeps out other sites' pages, and those of another port on loopback. A browser sends Origin with every POST. */
export const requireOwnOrigin: MiddlewareHandler = (context, next) => {
  if (context.req.header('origin') === `http://${context.req.header('host')}`) return next();
  throw new Refusal('foreign', "the request does not come from the console's own pages");
};
