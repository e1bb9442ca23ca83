import type { ContentfulStatusCode } from 'hono/utils/http-status';

const statusCodes = {
  'bad-request': 400,
  /** The browser has no session. */
  unauthenticated: 401,
  /** The request came from another site, or under another name. */
  foreign: 403,
  'read-only': 403,
  /** An API server refused the user's own credentials. */
  forbidden: 403,
  'not-found': 404,
  /** What was shown holds no longer. */
  outdated: 409,
  'too-large': 413,
  failed: 500,
  /** NATS or its streams cannot be read. */
  'no-journal': 503,
} satisfies Record<string, ContentfulStatusCode>;

/** The body of every answer that is no success. The pages choose their advice by `code`. */
export interface Problem {
  code: keyof typeof statusCodes;
  message: string;
}

export class Refusal extends Error {
  constructor(
    readonly code: Problem['code'],
    message: string,
  ) {
    super(message);
  }

  get status(): ContentfulStatusCode {
    return statusCodes[this.code];
  }
}
