import { digest, type Facts, type Outcome } from '@kascade/api';
import type { View } from '@kascade/inventory';

/** What is remembered of the facts that an Observation carried. */
export interface Fingerprint {
  /** Stands for all of them but the time. */
  whole: string;
  /** Also leaves out what others write all the time: the status, and with it the resourceVersion. */
  essence: string;
  sourceUid: string | undefined;
  copyUid: string | undefined;
  copyStatus: string | undefined;
}

export function fingerprintOf({ facts, hash }: View): Fingerprint {
  const { source, copy, occupant } = facts;
  const sides = [source, copy, occupant];
  const steady = sides.map((side) => side && { ...side, resourceVersion: undefined, statusDigest: undefined });
  const mapped = facts.mapped && { ...facts.mapped, status: undefined };
  const rest = { ...facts, mapped, now: undefined, source: undefined, copy: undefined, occupant: undefined };
  const essence = digest([steady, rest, hash], 8);
  const whole = [essence, ...sides.map((side) => side?.resourceVersion)].join();
  return { whole, essence, sourceUid: source?.uid, copyUid: copy?.uid, copyStatus: copy?.statusDigest };
}

type Side = { uid: string; resourceVersion: string } | undefined;

function shows(left: string | null | undefined, seen: Side, uidBefore: string | undefined): boolean {
  if (left === undefined) return true;
  if (left === null) return !seen || seen.uid !== uidBefore;
  return seen ? Number(seen.resourceVersion) >= Number(left) : uidBefore !== undefined;
}

/** Whether the watches show what a step has left. Until they do, the facts would only ask for the same step again. */
export const hasCaughtUp = (facts: Facts, sent: Fingerprint, left: Outcome['left']): boolean =>
  shows(left.source, facts.source, sent.sourceUid) && shows(left.copy, facts.copy, sent.copyUid);
