import { SHARD_COUNT } from '@kascade/inventory';

/** Some shards, as one bit for each. */
export type Mask = bigint;

export const FULL_MASK: Mask = (1n << BigInt(SHARD_COUNT)) - 1n;

export const maskOf = (shards: Iterable<number>): Mask =>
  [...shards].reduce((mask, shard) => mask | (1n << BigInt(shard)), 0n);

export const hasShard = (mask: Mask, shard: number): boolean => ((mask >> BigInt(shard)) & 1n) === 1n;

export const sizeOf = (mask: Mask): number => mask.toString(2).replaceAll('0', '').length;

export const formatMask = (mask: Mask): string => mask.toString(16);

export const parseMask = (text: string): Mask => BigInt(`0x${text}`);

export const coverAll = (masks: Mask[]): boolean => masks.reduce((all, mask) => all | mask, 0n) === FULL_MASK;

/** Each shard is in exactly one of them: a sum equals the union only if no bit is carried. */
export const coverAllOnce = (masks: Mask[]): boolean =>
  coverAll(masks) && masks.reduce((sum, mask) => sum + mask, 0n) === FULL_MASK;
