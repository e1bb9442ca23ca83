import { digest, kindKey, type SetFindings } from '@kascade/api';
import { copyKindKey, type SetEntry, type Tracker } from '@kascade/inventory';
import { kindsInSpec } from '@kascade/rules';
import { isListing } from '../listing.ts';
import { clearBudgets } from '../sets/budget-renewal.ts';
import { copyKindsInUse, copyKindsOutOfUse } from '../sets/copy-kinds.ts';
import { hasDrained, kindsOfCopies } from '../sets/drain.ts';
import { ServedView, type Serving } from './served-view.ts';
import { Spells } from './spells.ts';

/** A kind must stay drained this long, so that a write that was under way has shown up. */
const DRAIN_GRACE_MS = 1000;

const bases = new WeakMap<SetEntry, string>();

/** Findings hold only for the set under which they were made. */
export function basisOf(set: SetEntry): string {
  const { object, hash, status } = set;
  const basis = bases.get(set) ?? digest([object.metadata.uid, hash, status.kinds, status.copyKinds], 8);
  bases.set(set, basis);
  return basis;
}

const unlessEmpty = <Item>(items: Item[]) => (items.length > 0 ? items : undefined);

/** Looks through the served shards for what each set's status and finalizer wait for. */
export class Finder {
  #spells = new Spells();
  /** The shards in which those were seen. */
  #served: Serving['served'] | undefined;

  constructor(
    private readonly tracker: Tracker,
    private readonly shards: Serving,
  ) {}

  /** By a set's name. Call it several times a second, so that it sees whether a kind stays drained. */
  find(): Map<string, SetFindings> {
    const { served, awake } = this.shards;
    if (served !== this.#served) this.#spells = new Spells();
    this.#served = served;
    this.#spells.beginRound();
    const { sets } = this.tracker.inventory.snapshot.catalog;
    return new Map(sets.map((set) => [set.name, awake && !isListing(this.tracker, set) ? this.#findIn(set) : {}]));
  }

  #findIn(set: SetEntry): SetFindings {
    const { snapshot } = this.tracker.inventory;
    const view = new ServedView(this.tracker.inventory, this.shards);
    const now = Date.now();
    const hasLasted = (key: string) =>
      now - this.#spells.since(`${set.object.metadata.uid} ${key}`, now) >= DRAIN_GRACE_MS;

    const wanted = new Set(set.deleting ? [] : kindsInSpec(set.spec).map(kindKey));
    const drained = (set.problem ? [] : (set.status.kinds ?? []))
      .filter((kind) => !wanted.has(kindKey(kind)) && hasDrained(view, set, kind) && hasLasted(kindKey(kind)))
      .map((kind) => [kindKey(kind), kindsOfCopies(view, set, kind)] as const);
    const used = [...set.kinds.values()].flatMap((kind) => copyKindsInUse(view, set, kind));
    const problems = snapshot.kinds(set).flatMap(({ problems }) => problems);
    return {
      basis: basisOf(set),
      problem: problems.find(({ state }) => state === 'failed')?.message,
      drained: drained.length > 0 ? Object.fromEntries(drained) : undefined,
      usedCopyKinds: unlessEmpty(used),
      unusedCopyKinds: unlessEmpty(copyKindsOutOfUse(view, set, used).map(copyKindKey).filter(hasLasted)),
      ...clearBudgets(view, set),
    };
  }
}
