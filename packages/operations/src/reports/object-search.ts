import { kindKey } from '@kascade/api';
import { z } from 'zod';
import type { ObjectRow } from './object-rows.ts';

const facets = {
  set: (row: ObjectRow) => row.set,
  tenant: (row: ObjectRow) => row.tenant,
  kind: (row: ObjectRow) => kindKey(row.object),
  status: (row: ObjectRow) => row.status,
};
type Facet = keyof typeof facets;
const facetNames = Object.keys(facets) as Facet[];

const filter = z.string().max(1000).optional();

/** Every word of `search` must occur in the kind, name or place of an object or of its copy. The others match exactly, unless empty. */
export const ObjectFilters = z.strictObject({
  search: filter,
  set: filter,
  tenant: filter,
  kind: filter,
  status: filter,
});
export type ObjectFilters = z.infer<typeof ObjectFilters>;

/** Both `database/orders` and `shop/orders` occur in it. */
const namesOf = ({ kind, namespace, name }: NonNullable<ObjectRow['copy']>) => `${kind}/${name} ${namespace}/${name}`;

const textOf = ({ object, copy, tenant }: ObjectRow) =>
  `${namesOf(object)} ${copy ? namesOf(copy) : ''} ${tenant}`.toLowerCase();

export function filterRows<Row extends ObjectRow>(rows: Row[], filters: ObjectFilters): Row[] {
  const words = filters.search?.toLowerCase().match(/\S+/g) ?? [];
  const chosen = facetNames.filter((name) => filters[name]);
  return rows.filter(
    (row) =>
      chosen.every((name) => facets[name](row) === filters[name]) && words.every((word) => textOf(row).includes(word)),
  );
}

/** The values that each filter can take. */
export function facetsOf(rows: ObjectRow[]): Record<Facet, string[]> {
  const valuesOf = (name: Facet) => [...new Set(rows.flatMap((row) => facets[name](row) || []))].sort();
  return { set: valuesOf('set'), tenant: valuesOf('tenant'), kind: valuesOf('kind'), status: valuesOf('status') };
}
