import { facetsOf, filterRows, ObjectFilters } from '@kascade/operations';
import { z } from 'zod';
import { reading } from '../call.ts';
import type { Context } from './context.ts';

const Window = z.object({ filters: ObjectFilters, offset: z.int().min(0), limit: z.int().min(1).max(1000) });

export const listCalls = ({ rows, inbox }: Context) => ({
  inbox: reading(ObjectFilters, (filters) => filterRows(inbox(), filters)),

  objectSummary: reading(ObjectFilters, (filters) => {
    const all = rows();
    return { total: all.length, matching: filterRows(all, filters).length, facets: facetsOf(all) };
  }),

  objects: reading(Window, ({ filters, offset, limit }) => ({
    offset,
    rows: filterRows(rows(), filters).slice(offset, offset + limit),
  })),
});
