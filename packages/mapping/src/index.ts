export type { Pair, Primaries } from './locator.ts';
export { compileMapping, type Mapping, type Subject } from './mapping.ts';
export type { MappedObject, Workspace } from './objects.ts';
export { formatProblem, type Mapped, type Problem, summarised } from './problem.ts';
export type { RelatedMapping, Search } from './related.ts';
