import { encode, type Json, type Meter } from './json.ts';
import { PathError, parsePath, type Step } from './parse.ts';
import { find } from './read.ts';
import { put, remove, replace, type Segment, segmentsOf } from './write.ts';

/** A path that is read as by gjson and written as by sjson. Malformed paths and writes throw a {@link PathError}. */
export class Path {
  readonly #steps: Step[];
  readonly #segments: Segment[] | undefined;

  constructor(text: string, meter: Meter) {
    this.#steps = parsePath(text, meter);
    this.#segments = segmentsOf(this.#steps);
  }

  read(document: Json | undefined, meter: Meter): Json | undefined {
    return find(document, this.#steps, meter).value;
  }

  /** A plain path creates what is missing. One with `#`, a query or a wildcard changes only what it finds. */
  write(document: Json, value: Json, meter: Meter): Json {
    // The value is shared, not copied, but whoever sends the document writes it out at each place.
    const paidValue = () => {
      encode(value, meter);
      return value;
    };
    if (this.#segments) return put(document, this.#segments, paidValue(), meter);
    return replace(document, find(document, this.#steps, meter).selection, paidValue, meter);
  }

  /** Gives the function that deletes at this path, since only a plain path can. */
  deleter(): (document: Json, meter: Meter) => Json {
    const segments = this.#segments;
    if (!segments) throw new PathError('only keys and indexes can be deleted: filter the list with cel instead');
    return (document, meter) => remove(document, segments, meter) ?? null;
  }
}
