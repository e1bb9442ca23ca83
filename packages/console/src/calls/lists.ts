import { facetsOf, filterRows, ObjectFilters, unnamedFailures } from '@kascade/operations';
import { z } from 'zod';
import { reading } from '../call.ts';
import type { Context } from './context.ts';

const Window = z.object({ filters: ObjectFilters, offset: z.int().min(0), limit: z.int().min(1).max(1000) });

export const listCalls = ({ live, rows, inbox }: Context) => ({
  inbox: reading(ObjectFilters, (filters) => filterRows(inbox(), filters)),

  objectSummary: reading(ObjectFilters, (filters) => {
    const all = rows();
    const sets = live.snapshot.catalog.sets.filter(({ name }) => !filters.set || name === filters.set);
    const unnamed = filters.status === 'failing' ? sets.reduce((sum, set) => sum + unnamedFailures(all, set), 0) : 0;
    return {
      unnamedFailures: unnamed,
      total: all.length,
      matching: filterRows(all, filters).length,
      facets: facetsOf(all),
    };
  }),

  objects: reading(Window, ({ filters, offset, limit }) => ({
    offset,
    rows: filterRows(rows(), filters).slice(offset, offset + limit),
  })),
});
