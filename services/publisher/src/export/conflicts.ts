import { resourceOfSchema } from '../schema/name.ts';

export interface Contender {
  name: string;
  /** The schema that it asks for now. Absent if it is broken. */
  wanted?: string;
  /** The one in its status. */
  published?: string;
}

/**
 * The PublishedResource that has the right to a contender's resource, if that is another one with another schema.
 * `all` come oldest first. One whose schema is exported goes before one that has published the resource earlier.
 */
export function holderOf(contender: Contender, all: Contender[], exported: string[]): Contender | undefined {
  const schemaOf = ({ wanted, published }: Contender) => wanted ?? published ?? '';
  const isSameResource = (schema = '') => resourceOfSchema(schema) === resourceOfSchema(schemaOf(contender));
  const rivals = all.filter((it) => isSameResource(schemaOf(it)));
  const holder =
    rivals.find((it) => exported.includes(schemaOf(it))) ??
    rivals.find(({ published }) => isSameResource(published)) ??
    rivals[0];
  return holder && schemaOf(holder) !== schemaOf(contender) ? holder : undefined;
}
