import { z } from 'zod';

const unitMs: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export const Duration = z
  .string()
  .max(32)
  .regex(/^([1-9][0-9]*[smhd])+$/, 'write a duration such as 90s, 10m, 1h30m or 7d');

/** A duration that may be nought, so that a layer can take away what a lower one gives. */
export const GracePeriod = z
  .string()
  .max(32)
  .regex(/^(none|0|([0-9]+[smhd])+)$/, 'write a duration such as 90s, 24h, 1h30m or 7d, or none');

export const durationMs = (duration: string): number =>
  [...duration.matchAll(/(\d+)([smhd])/g)].reduce((sum, [, n, unit = '']) => sum + Number(n) * (unitMs[unit] ?? 0), 0);
