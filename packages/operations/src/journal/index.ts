export { readBus, withReader } from './bus-journal.ts';
export { describeEpisode } from './describe-episode.ts';
export type { Entry } from './entry.ts';
export { type Episode, stepOf } from './episodes.ts';
export { exportLines, readExport } from './export-file.ts';
export { Difference, Problem } from './findings.ts';
export { historyOf } from './history.ts';
export { ReplayReport, replay } from './replay-report.ts';
export { Selection, select, selectionOf } from './selection.ts';
