import { digest, kindKey, ObjectRef, objectKey } from '@kascade/api';
import {
  answersTo,
  diff,
  explain,
  explanationOf,
  fateOfExplained,
  inboxItemOf,
  type ObjectRow,
  requireView,
  type Snapshot,
} from '@kascade/operations';
import { formatOrigin } from '@kascade/rules';
import { z } from 'zod';
import { reading } from '../call.ts';
import type { Context } from './context.ts';

/** A page passes `version` so that it asks again as soon as the object changes. */
const Versioned = z.object({ object: ObjectRef, version: z.string() });

function describe(snapshot: Snapshot, rows: ObjectRow[], object: ObjectRef) {
  const view = requireView(snapshot, object);
  const { source, copy } = view.facts;
  const explanation = explanationOf(snapshot, object);
  const key = objectKey(view.facts.object);
  return {
    row: rows.find((row) => row.object.name === object.name && objectKey(row.object) === key),
    waiting: inboxItemOf(view, snapshot),
    answers: answersTo(view, snapshot),
    explanation,
    settings: Object.entries(explanation.settings).map(([name, setting]) => ({
      name,
      value: setting.value,
      origin: formatOrigin(setting),
      builtIn: setting.layer === 'built-in',
    })),
    version: digest([source?.resourceVersion, copy?.resourceVersion, view.hash]),
  };
}

export const objectCalls = ({ live, rows }: Context) => ({
  object: reading(ObjectRef, (object) => {
    const kind = live.snapshot.kind(kindKey(object));
    const isUnlisted = kind?.pending || kind?.problems.some(({ state }) => state === 'failed');
    if (isUnlisted) return { absence: 'its kind has not been listed on both sides, so it may well exist' };
    try {
      requireView(live.snapshot, object);
    } catch (error) {
      return { absence: (error as Error).message };
    }
    return { found: describe(live.snapshot, rows(), object) };
  }),

  diff: reading(Versioned, ({ object }) => diff(live.connection, { object })),

  fate: reading(Versioned, async ({ object }) => {
    const explanation = await explain(live.connection, object);
    return { fate: fateOfExplained(live.snapshot, explanation), warnings: explanation.unlisted };
  }),
});
