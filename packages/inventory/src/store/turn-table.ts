import { type ObjectRef, objectKey } from '@kascade/api';
import { goesAhead, type Turn } from '@kascade/rules';
import { Table } from './table.ts';

/** An object that is coming or going under `order: dependency`. */
export interface Seat extends Turn {
  set: string;
  /** When it began to come or go, in ms since the epoch. */
  joinedAt: number;
}

/** Stands for every namespace of a plain source. No namespace can be called this. */
const ALL = '*';

const lineOf = ({ set, direction }: Seat, tenant: string) => `${set} ${direction} ${tenant}`;
const rowOf = ({ rank, minute, askedMinute, aside }: Turn) => `${rank} ${minute} ${askedMinute} ${aside}`;

/** A tenant is a workspace on kcp. Elsewhere it is a namespace, and cluster-scoped objects count for every namespace. */
const linesJoinedBy = (seat: Seat, { workspace, namespace }: ObjectRef) =>
  (workspace ? [workspace] : [namespace, ALL]).map((tenant) => lineOf(seat, tenant));
const linesSeenBy = (seat: Seat, { workspace, namespace }: ObjectRef) =>
  (workspace ? [workspace] : namespace ? [namespace, ''] : [ALL]).map((tenant) => lineOf(seat, tenant));

/**
 * Who is coming and going, in one line for each set, direction and tenant. Those with the same turn share a row, so that
 * finding who goes ahead takes a look at the rows, and not at every object.
 */
export class TurnTable {
  /** By line, then by row. */
  readonly #rows: Table<Turn>;
  /** By line and row, then by an object's key. */
  readonly #seated: Table<ObjectRef>;
  /** By line: when somebody last joined it. */
  readonly #latest: Table<number>;

  constructor(base?: TurnTable) {
    this.#rows = new Table(base ? base.#rows : undefined);
    this.#seated = new Table(base ? base.#seated : undefined);
    this.#latest = new Table(base ? base.#latest : undefined);
  }

  /** Returns those who may now be behind a scheduled copy, and so have to be scheduled too. */
  add(object: ObjectRef, seat: Seat): ObjectRef[] {
    const lines = linesJoinedBy(seat, object);
    const opensRow = seat.minute !== undefined && lines.some((line) => !this.#rows.get(line, rowOf(seat)));
    for (const line of lines) {
      this.#rows.set(line, rowOf(seat), seat);
      this.#seated.set(`${line} ${rowOf(seat)}`, objectKey(object), object);
      this.#latest.set(line, '', Math.max(seat.joinedAt, this.#latest.get(line, '') ?? 0));
    }
    const follows = (row: Turn) => row.minute === undefined && goesAhead(seat, row);
    return opensRow ? this.#seatedIn(linesSeenBy(seat, object), follows) : [];
  }

  /** Returns those whose turn may have come. */
  remove(object: ObjectRef, seat: Seat): ObjectRef[] {
    const emptied = linesJoinedBy(seat, object).filter((line) => {
      const row = `${line} ${rowOf(seat)}`;
      this.#seated.set(row, objectKey(object), undefined);
      return !this.#seated.first(row);
    });
    for (const line of emptied) {
      this.#rows.set(line, rowOf(seat), undefined);
      if (!this.#rows.first(line)) this.#latest.set(line, '', undefined);
    }
    // Seeing is mutual, so those who saw this object are those whom it saw.
    return emptied.length > 0 ? this.#seatedIn(linesSeenBy(seat, object), (row) => goesAhead(seat, row)) : [];
  }

  /** One of those who go ahead of an object: one that is scheduled, if there is any. */
  ahead(object: ObjectRef, seat: Seat): { object: ObjectRef; turn: Turn } | undefined {
    const rows = linesSeenBy(seat, object).flatMap((line) =>
      this.#rows.values(line).flatMap((turn) => (goesAhead(turn, seat) ? { line, turn } : [])),
    );
    const row = rows.find(({ turn }) => turn.minute !== undefined) ?? rows[0];
    const first = row && this.#seated.first(`${row.line} ${rowOf(row.turn)}`);
    return first && { object: first, turn: row.turn };
  }

  /** When somebody last joined a line that an object sees. */
  latest(object: ObjectRef, seat: Seat): number {
    return Math.max(seat.joinedAt, ...linesSeenBy(seat, object).map((line) => this.#latest.get(line, '') ?? 0));
  }

  #seatedIn(lines: string[], only: (row: Turn) => boolean): ObjectRef[] {
    return lines.flatMap((line) =>
      this.#rows.values(line).flatMap((row) => (only(row) ? this.#seated.values(`${line} ${rowOf(row)}`) : [])),
    );
  }
}
