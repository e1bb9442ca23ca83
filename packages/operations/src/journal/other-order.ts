import { type Configuration, type Decision, type Facts, type ObjectRef, objectKey } from '@kascade/api';
import { goesAhead, rankOf, SETTLE_MS, shareTenant, type Turn, turnOf } from '@kascade/rules';

const ORDER_EDGES = ['behind', 'depends-on', 'needed-by'];

/** The facts as the watcher would have reported them under `order: none`. */
export const withoutOrder = (facts: Facts): Facts => ({
  ...facts,
  burst: undefined,
  edges: facts.edges?.filter(({ type }) => !ORDER_EDGES.includes(type)),
  gaps: facts.gaps?.filter(({ holds }) => holds !== 'peers'),
});

interface Leaver {
  object: ObjectRef;
  turn: Turn;
  /** In ms since the epoch: when its DELETE was decided, or it was last seen on its way out. */
  until: number;
}

const timeOf = ({ observation }: Decision) => Date.parse(observation.at);

/** Works out from the Decisions of a set under `order: none` whose turn, by wave and kind, came before each DELETE. */
export class SupposedTurns {
  readonly #leaving = new Map<string, Leaver>();
  /** Oldest first. Each waits for the rest of its burst, as it would have. */
  readonly #deletions: { own: Leaver; at: number; facts: Facts; judge(facts: Facts): void }[] = [];

  /** Calls `judge` with the Decision's facts under the order: for a DELETE, once its burst is known. */
  take(decision: Decision, configuration: Configuration, judge: (facts: Facts) => void): void {
    const { facts } = decision.observation;
    const { object } = facts;
    const at = timeOf(decision);
    this.settle(at - SETTLE_MS);

    const { action, code } = decision.plan.step;
    const turn = code && turnOf(facts, configuration, code, rankOf(facts, []));
    const earlier = this.#leaving.get(objectKey(object));
    if (earlier) earlier.until = Math.min(earlier.until, at);
    const own = turn?.direction === 'going' && { object, turn, until: action === 'delete' ? at : Infinity };
    if (own) this.#leaving.set(objectKey(object), own);
    if (own && action === 'delete') this.#deletions.push({ own, at, facts, judge });
    else judge(facts);
  }

  /** Judges the DELETEs from before that time. */
  settle(before = Infinity): void {
    for (let next = this.#deletions[0]; next && next.at < before; next = this.#deletions[0]) {
      this.#deletions.shift();
      const { own, at, facts, judge } = next;
      const object = this.#aheadOf(own, at);
      judge(
        object ? { ...facts, edges: [...(facts.edges ?? []), { type: 'behind', object, state: 'leaving' }] } : facts,
      );
    }
  }

  #aheadOf({ object, turn }: Leaver, at: number): ObjectRef | undefined {
    for (const [key, other] of this.#leaving) {
      if (other.until < at) this.#leaving.delete(key);
      else if (goesAhead(other.turn, turn) && isPeer(other.object, object)) return other.object;
    }
    return undefined;
  }
}

const isPeer = (a: ObjectRef, b: ObjectRef) => a.workspace === b.workspace && shareTenant(a, b);
