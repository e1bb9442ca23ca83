import { z } from 'zod';
import { API_VERSION } from './copy-set.ts';
import { RuleSelector } from './selectors.ts';
import { serverRule } from './validation.ts';

export const syncRequestKind = { apiVersion: API_VERSION, kind: 'SyncRequest' } as const;

/** A request takes at most this many objects, so that its status stays far below etcd's limit. */
export const MAX_REQUEST_TARGETS = 20_000;

export const Requested = z.object({
  prune: z.boolean().optional(),
  replace: z.boolean().optional(),
  force: z.boolean().optional(),
  adopt: z.boolean().optional(),
});
export type Requested = z.infer<typeof Requested>;

export const SyncRequestSpec = z
  .strictObject({ set: z.string().min(1).max(63), selector: RuleSelector.optional(), ...Requested.shape })
  .meta(serverRule('self == oldSelf', 'a SyncRequest acts once and cannot be changed: make a new one'));
export type SyncRequestSpec = z.infer<typeof SyncRequestSpec>;

export const SyncRequestStatus = z.object({
  phase: z
    .enum(['Running', 'Held', 'Succeeded', 'Failed'])
    .describe('Held: all that is left waits for approval. Succeeded and Failed are final.'),
  message: z.string(),
  total: z.int(),
  done: z.int(),
  held: z.int(),
  skipped: z.int().describe('Left as they are, because policy or the request says so.'),
  failed: z.int(),
  results: z
    .array(z.object({ object: z.string(), result: z.enum(['skipped', 'failed']), message: z.string() }))
    .describe('The first few objects that were skipped or failed.'),
  pending: z.array(z.string()).describe('A digest of each object, in its state at the start, that is still to do.'),
});
export type SyncRequestStatus = z.infer<typeof SyncRequestStatus>;
