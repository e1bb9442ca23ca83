import { isFields } from './object.ts';

interface Status {
  reason?: string;
  message?: string;
  details?: { name?: string; kind?: string; causes?: { reason?: string; field?: string }[] };
}

const MAX_MESSAGE = 900;

/** A server answered, and not with success. */
export class ApiError extends Error {
  readonly code: number;
  /** Absent if the reply was no Kubernetes Status. */
  readonly status: Status | undefined;

  /** With `confidential`, the server's own words are left out, since they can quote what was sent. */
  constructor(what: string, code: number, body: unknown, confidential = false) {
    const status = isFields(body) && body.kind === 'Status' ? (body as Status) : undefined;
    const fields = [...new Set(status?.details?.causes?.flatMap(({ field }) => field?.match(/^[a-zA-Z.]+/) ?? []))];
    const words = confidential
      ? `the server's words are withheld for a Secret${fields.length > 0 ? ` (fields: ${fields.join(', ')})` : ''}`
      : status?.message;
    super(
      `${what}: ${[code, status?.reason].filter(Boolean).join(' ')}${words ? `: ${words}` : ''}`.slice(0, MAX_MESSAGE),
    );
    this.code = code;
    // Not enumerable, so that no logger prints it.
    Object.defineProperty(this, 'status', { value: status, enumerable: false });
  }
}

/** The server does not serve the kind. That says nothing about whether its objects exist. */
export class KindMissingError extends Error {
  constructor({ apiVersion, kind }: { apiVersion: string; kind: string }) {
    super(`the server has no kind ${kind} in ${apiVersion}`);
  }
}

export const hasCode = (error: unknown, ...codes: number[]): error is ApiError =>
  error instanceof ApiError && codes.includes(error.code);
