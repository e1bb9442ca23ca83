import { durationMs } from '@kascade/api';
import { z } from 'zod';

/** A stretch of the journal that ends now. */
export const Period = z.enum(['1h', '24h', '7d']);
export type Period = z.infer<typeof Period>;

export const startOf = (period: Period): number => Date.now() - durationMs(period);
