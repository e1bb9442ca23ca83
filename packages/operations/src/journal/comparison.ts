import { type Plan, sameJson } from '@kascade/api';
import type { Difference } from './findings.ts';

/** Words are made from the codes, and may change from one version to the next. */
const WORDS = new Set(['reason', 'advice', 'message']);

/** What a Decision that has no code lacks too. */
const LATER_FIELDS = new Set(['code', 'cause', 'vacant', 'alsoVacant', 'ifHoldsRetained']);

/** These hold what tenants wrote, under any key. */
const DATA = new Set(['marks', 'uses']);

const isRecord = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

/** Where two plans differ in what they do, or in the codes of their reasons. */
export function differingFields(recorded: Plan, replayed: Plan): NonNullable<Difference['fields']> {
  const isCompared = (key: string) => !WORDS.has(key) && (recorded.step.code !== undefined || !LATER_FIELDS.has(key));
  const compare = (a: unknown, b: unknown, path: string, inData: boolean): NonNullable<Difference['fields']> => {
    if (sameJson(a, b)) return [];
    if (!isRecord(a) || !isRecord(b)) return [{ path: path.slice(1), recorded: a, replayed: b }];
    return Object.keys({ ...a, ...b })
      .filter((key) => inData || isCompared(key))
      .flatMap((key) => compare(a[key], b[key], `${path}.${key}`, inData || DATA.has(key)));
  };
  // A Warning's `reason` is its code.
  const withCodes = (plan: Plan) => ({ ...plan, warnings: plan.warnings.map(({ reason }) => reason) });
  return compare(withCodes(recorded), withCodes(replayed), '', false);
}
