import { z } from 'zod';
import { CopySetSpec } from './copy-set.ts';

/** Everything that an operator has set and a Decision depends on. An Observation cites it by its digest. */
export const Configuration = z.object({
  agent: z.string(),
  agentNamespace: z.string(),
  /** Null when the object's set is gone, or it has none. */
  set: z.object({ name: z.string(), deleting: z.boolean(), spec: CopySetSpec }).nullable(),
  /** The data of the ConfigMap `kascade-defaults`, as written. */
  defaults: z.record(z.string(), z.string()),
});
export type Configuration = z.infer<typeof Configuration>;
