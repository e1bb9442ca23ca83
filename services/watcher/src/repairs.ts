import type { Facts } from '@kascade/api';
import { isWrittenFrom } from '@kascade/rules';
import { Pacer } from './pacer.ts';

function isRepair({ source, copy, copyLost, mapped }: Facts): boolean | undefined {
  if (!source || source.deletedAt) return false;
  if (!copy) return copyLost;
  const isRemapped = mapped?.content !== undefined && mapped.content !== copy.mapped;
  return (copy.drifted || isRemapped) && isWrittenFrom(source, copy);
}

/** Slows down the repairs of a copy that some controller keeps changing or deleting, or whose mutation never settles. */
export class Repairs extends Pacer {
  /** How long these facts must wait. */
  admit(key: string, facts: Facts): number {
    return isRepair(facts) ? this.takeTurn(key) : 0;
  }
}
