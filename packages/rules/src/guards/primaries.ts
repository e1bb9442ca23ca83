import type { ReasonedStep } from '../case.ts';
import { because } from '../reasons.ts';
import { leave, type Removal, spare } from '../staying.ts';

/** A related object never goes before the primaries that need it. Only its own author can take it from a live one. */
export function protectPrimaries(removal: Removal): ReasonedStep | undefined {
  const { users, source } = removal.facts;
  if (users?.leaving) return leave(removal, because('awaits-primary', removal.cause));
  if (users?.kept || (users?.live && !source?.deletedAt)) return spare(removal);
  return undefined;
}
