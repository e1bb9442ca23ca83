export { decide } from './decide.ts';
export { fateOf } from './fate.ts';
export { placeOf } from './naming.ts';
export { matchesLabels, matchesRule, relatesKind, resourcesOfKind, selectingResource } from './selection.ts';
export { configurationWarnings, formatOrigin } from './settings.ts';
export { assess, type Standing } from './standing.ts';
export { usesOf } from './uses.ts';
