import { ObjectRef } from '@kascade/api';
import { DeletionCounts, Period, timelineOf } from '@kascade/operations/journal';
import { z } from 'zod';
import { reading } from '../call.ts';
import type { Context } from './context.ts';
import { withJournal } from './with-journal.ts';

export function historyCalls({ bus }: Context) {
  const counts = { '1h': new DeletionCounts('1h'), '24h': new DeletionCounts('24h'), '7d': new DeletionCounts('7d') };
  return {
    deletions: reading(z.object({ period: Period }), ({ period }) =>
      withJournal(bus, (reader) => counts[period].read(reader)),
    ),
    timeline: reading(ObjectRef, (object) => withJournal(bus, (reader) => timelineOf(reader, object))),
  };
}
