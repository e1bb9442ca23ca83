import { isFields } from './object.ts';

interface Status {
  reason?: string;
  message?: string;
  details?: { name?: string; kind?: string; causes?: { reason?: string; field?: string; message?: string }[] };
}

const MAX_MESSAGE = 900;
/** How the server introduces the verdict of an admission policy or a webhook. */
const DENIAL =
  /(ValidatingAdmissionPolicy '[^']+' with binding '[^']+'|admission webhook "[^"]+") denied (the )?request/;

/** The server looked at an apply, and could not fit it to the kind's schema. It says so with a 500. */
export const isUnfit = (error: unknown): error is ApiError =>
  hasCode(error, 500) && error.status?.message?.includes('failed to create typed patch object') === true;

/** The fields that a Status objects to, each up to its first index or key, which can be content. */
function fieldsOf({ details, message = '' }: Status): string[] {
  const paths = details?.causes?.flatMap(({ field }) => field ?? []) ?? [];
  // What cannot be decoded has no causes, and names its first field in the text.
  const named =
    paths.length > 0 ? paths : (message.match(/(?<=unknown field "|\): (errors:\s+)?\.)\S+/) ?? []).slice(0, 1);
  return [...new Set(named.flatMap((path) => path.match(/^[a-zA-Z0-9.]+/) ?? []))];
}

/** A server answered, and not with success. */
export class ApiError extends Error {
  readonly code: number;
  /** Absent if the reply was no Kubernetes Status. */
  readonly status: Status | undefined;
  /** The message, with the names of the fields in place of words that may quote the object. */
  readonly summary: string;

  /** With `confidential`, the server's own words are left out, since they can quote what was sent. */
  constructor(what: string, code: number, body: unknown, confidential = false) {
    const status = isFields(body) && body.kind === 'Status' ? (body as Status) : undefined;
    const fields = fieldsOf(status ?? {});
    const named = fields.length > 0 ? ` (fields: ${fields.join(', ')})` : '';
    const head = `${what}: ${[code, status?.reason].filter(Boolean).join(' ')}`;
    const words = confidential ? `the server's words are withheld for a Secret${named}` : status?.message;
    super(`${head}${words ? `: ${words}` : ''}`.slice(0, MAX_MESSAGE));
    this.code = code;
    // Not enumerable, so that no logger prints it.
    Object.defineProperty(this, 'status', { value: status, enumerable: false });
    const invalid = code === 400 || code === 422 || isUnfit(this);
    const mayQuote = DENIAL.test(words ?? '') ? fields.length > 0 : invalid;
    this.summary = mayQuote && !confidential ? `${head}${named}`.slice(0, MAX_MESSAGE) : this.message;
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
