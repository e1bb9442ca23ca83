import { type KindRef, kindKey } from '@kascade/api';
import type { Counterpart, Store, WatchState } from './store/state.ts';

/** Why a kind cannot be copied in full. With `other-version` it is seen, and no content is written. */
export interface KindProblem {
  side: 'source' | 'service cluster';
  state: 'missing' | 'other-version' | 'failed';
  message: string;
}

/** How far the watches of one kind have come. */
export interface KindStatus {
  kind: KindRef;
  plural: string | undefined;
  /** Sums up the watches of its `counterparts`. */
  service: WatchState;
  counterparts: Counterpart[];
  /** By endpoint, which is '' outside kcp. */
  sources: ReadonlyMap<string, WatchState>;
  /** Some list has neither come in nor failed. */
  pending: boolean;
  problems: KindProblem[];
}

function problemOf(kind: KindRef, side: KindProblem['side'], watch: WatchState): KindProblem[] {
  const lacking = `the ${side} has no kind ${kind.kind} in ${kind.apiVersion}`;
  switch (watch.state) {
    case 'pending':
      return [];
    case 'listed':
      return watch.servedAs ? [{ side, state: 'other-version', message: `${lacking}, only in ${watch.servedAs}` }] : [];
    case 'missing':
      return [{ side, state: 'missing', message: lacking }];
    case 'failed':
      return [{ side, state: 'failed', message: `${kindKey(kind)} cannot be listed on the ${side}: ${watch.problem}` }];
  }
}

/** A kind that was once named in `copyAs` may be missing, since that leaves no copy unseen. */
function serviceProblems(all: Counterpart[]): KindProblem[] {
  const anyNamed = all.some(({ named }) => named);
  return all
    .filter(({ named, watch }) => named || !anyNamed || watch.state === 'failed')
    .flatMap(({ kind, watch }) => problemOf(kind, 'service cluster', watch));
}

export function statusOf(store: Store): KindStatus {
  const { kind, plural, serviceWatch: service, sourceWatches: sources } = store;
  const counterparts = [...store.counterparts.values()];
  return {
    kind,
    plural,
    service,
    counterparts,
    sources,
    pending:
      store.relisting ||
      [...counterparts.map(({ watch }) => watch), ...sources.values()].some(({ state }) => state === 'pending'),
    problems: [
      ...[...sources.values()].flatMap((watch) => problemOf(kind, 'source', watch)),
      ...serviceProblems(counterparts),
    ],
  };
}
