export { covers, spendFrom } from './budget.ts';
export { decide } from './decide.ts';
export { fateOf } from './fate.ts';
export { placeOf } from './naming.ts';
export {
  matchesFacts,
  matchesLabels,
  matchesRule,
  policyOf,
  relatesKind,
  resourcesOfKind,
  selectingResource,
} from './selection.ts';
export { configurationWarnings, formatOrigin } from './settings.ts';
export { assess, isOutOfSync, type Standing } from './standing.ts';
export { usesOf } from './uses.ts';
