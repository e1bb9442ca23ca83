export type { Calls } from './calls/index.ts';
export type { Problem } from './refusal.ts';
export { type ConsoleOptions, runConsole } from './run.ts';
