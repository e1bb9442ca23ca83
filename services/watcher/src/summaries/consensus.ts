import type { SetFindings } from '@kascade/api';
import type { SetEntry } from '@kascade/inventory';
import { coverAll, type Mask } from '../shards/mask.ts';
import { basisOf } from './findings.ts';
import { Spells } from './spells.ts';
import type { Summaries } from './summaries.ts';

/** Findings that hold for all shards. */
export type Agreed = Required<Omit<SetFindings, 'basis' | 'problem'>>;

type Part = SetFindings & { shards: Mask; seenAt: number };

/**
 * Concludes from absence. That takes summaries which cover all shards, each made under the set as it is now. And once
 * they agree, every other replica must say it again: one that has been paused or killed since cannot.
 */
export class Consensus {
  readonly #spells = new Spells();

  constructor(private readonly summaries: Pick<Summaries, 'finder' | 'ownShards' | 'ofOthers'>) {}

  reach(sets: readonly SetEntry[]): Map<SetEntry, Agreed> {
    const { finder, ownShards } = this.summaries;
    const [own, others] = [finder.find(), this.summaries.ofOthers()];
    this.#spells.beginRound();
    const partsOf = (set: SetEntry): Part[] => [
      { ...own.get(set.name), shards: ownShards, seenAt: Number.POSITIVE_INFINITY },
      ...others.map(({ shards, sets }) => ({ seenAt: 0, ...sets.get(set.name), shards })),
    ];
    return new Map(sets.map((set) => [set, this.#agreedOn(set, partsOf(set))]));
  }

  #agreedOn(set: SetEntry, all: Part[]): Agreed {
    const parts = all.filter(({ shards, basis }) => shards !== 0n && basis === basisOf(set));
    const isCovered = coverAll(parts.map(({ shards }) => shards));
    const isConfirmed = (what: string) => {
      if (!isCovered) return false;
      const since = this.#spells.since(`${basisOf(set)} ${what}`, performance.now());
      return parts.every(({ seenAt }) => seenAt > since);
    };
    const saidByAll = (topic: string, keysOf: (part: Part) => string[]) => {
      const [first = [], ...rest] = parts.map(keysOf);
      return first.filter((key) => rest.every((keys) => keys.includes(key)) && isConfirmed(`${topic} ${key}`));
    };

    const drained = saidByAll('drained', ({ drained = {} }) => Object.keys(drained));
    const tenants = new Set(parts.flatMap(({ clearTenants = [] }) => clearTenants));
    return {
      drained: Object.fromEntries(drained.map((key) => [key, parts.flatMap((part) => part.drained?.[key] ?? [])])),
      usedCopyKinds: parts.flatMap(({ usedCopyKinds = [] }) => usedCopyKinds),
      unusedCopyKinds: saidByAll('unused', ({ unusedCopyKinds = [] }) => unusedCopyKinds),
      budgetClear: parts.every(({ budgetClear }) => budgetClear) && isConfirmed('budget'),
      // Only the replica that serves a tenant names it.
      clearTenants: [...tenants].filter((tenant) => isConfirmed(`tenant ${tenant}`)),
    };
  }
}
