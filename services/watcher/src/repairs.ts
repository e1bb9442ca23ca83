import type { Facts } from '@kascade/api';
import { isWrittenFrom } from '@kascade/rules';
import { Pacer } from './pacer.ts';

const isRepair = ({ source, copy, copyLost }: Facts) =>
  source !== undefined && !source.deletedAt && (copy ? copy.drifted && isWrittenFrom(source, copy) : copyLost);

/** Slows down the repairs of a copy that some controller keeps changing or deleting. */
export class Repairs extends Pacer {
  /** How long these facts must wait. */
  admit(key: string, facts: Facts): number {
    return isRepair(facts) ? this.takeTurn(key) : 0;
  }
}
