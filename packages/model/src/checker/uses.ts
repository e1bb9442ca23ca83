import type { Relation } from '@kascade/api';
import { isTerminating, nameOf, type Stored } from '../world/kinds.ts';
import type { StoredSet, World } from '../world/world.ts';
import { areNeighbours, entryFor, hasKind, hasLabels, isLive, selectingSets, stateOf } from './terms.ts';

export const relationsOf = (set: StoredSet | undefined, primary: Stored, origin: Relation['origin']): Relation[] =>
  entryFor(set, primary)?.related?.filter((it) => it.origin === origin) ?? [];

export const refersTo = (primary: Stored, relations: Relation[], secret: Stored): boolean =>
  relations.some(({ selector }) =>
    selector ? hasLabels(secret, selector) : primary.spec?.passwords?.includes(secret.metadata.name),
  );

/** Which Secrets the primaries need. A copy goes on needing those that it was written with, whatever its set becomes. */
export class Uses {
  /** By the UID of a primary's copy. */
  readonly #written = new Map<string, { passwords: string[]; relations: Relation[] }>();
  /** The UIDs of the Secrets' copies that were made while no set had the primaries' kind. */
  readonly #madeApart = new Set<string>();
  /** By name: each Secret's source as it was last. Its copy may not have followed the last edit. */
  readonly #lastSources = new Map<string, Stored>();

  constructor(private readonly world: World) {}

  noteCreated(secret: Stored): void {
    if (!this.#hasPrimaries()) this.#madeApart.add(secret.metadata.uid);
  }

  noteSource(secret: Stored): void {
    this.#lastSources.set(nameOf(secret), secret);
  }

  /** The agent has written a primary's content. */
  noteWritten(copy: Stored): void {
    const named = copy.spec?.passwords ?? [];
    const relations = relationsOf(this.world.setOf(copy), copy, 'source');
    const earlier = this.#written.get(copy.metadata.uid)?.passwords ?? [];
    const passwords = relations.some(({ reference }) => reference) ? named : named.filter((it) => earlier.includes(it));
    this.#written.set(copy.metadata.uid, { passwords, relations: relations.filter(({ selector }) => selector) });
  }

  /** Why a Secret's copy must stay, if it must. */
  needOf(secret: Stored): string | undefined {
    const { world } = this;
    // A primary that Kascade had let go of by then has never had this copy.
    if (this.#madeApart.has(secret.metadata.uid) && !this.#hasPrimaries()) return undefined;
    const source = world.source.at(secret);
    const user = world.copies().find((copy) => {
      const { passwords = [], relations = [] } = this.#written.get(copy.metadata.uid) ?? {};
      const asLastWritten = this.#lastSources.get(nameOf(secret)) ?? secret;
      const isSelected = [source ?? secret, asLastWritten].every((it) => refersTo(copy, relations, it));
      const uses = passwords.includes(secret.metadata.name) || isSelected;
      // Its own author may take it from a primary that lives on.
      return uses && areNeighbours(copy, secret) && (isLive(source) || !this.#livesOn(copy));
    });
    if (user) return `the copy of ${nameOf(user)} uses it`;
    const waiting = isLive(source) && this.liveUserOf(source);
    return waiting ? `${nameOf(waiting)} refers to it` : undefined;
  }

  /** A primary that has or will get a copy, and refers to a Secret in whichever set it ends up. */
  liveUserOf(secret: Stored): Stored | undefined {
    return this.world.source.all('Database').find((primary) => {
      const sets = selectingSets(this.world, primary);
      const refers = sets.every((set) => refersTo(primary, relationsOf(set, primary, 'source'), secret));
      const isFollowed = (primary.spec?.passwords?.length ?? 0) <= 1 && !stateOf(this.world.copyOf(primary));
      const isVisible = this.world.source.versionsOf('Database').length > 0;
      return sets.length > 0 && refers && isFollowed && isVisible && areNeighbours(primary, secret);
    });
  }

  #hasPrimaries(): boolean {
    return this.world.sets().some((set) => hasKind(set, 'Database'));
  }

  #livesOn(copy: Stored): boolean {
    const source = this.world.source.at(copy);
    if (!isLive(source) || stateOf(copy) === 'retained') return false;
    return selectingSets(this.world, source).length > 0 || !(stateOf(copy) || isTerminating(this.world.setOf(copy)));
  }
}
