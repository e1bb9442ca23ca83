import { findOnPath } from '@kascade/sandbox';
import { CHART } from './chart.ts';

/** Undefined where there is none, and the tests of the alerts are skipped. */
export const PROMTOOL = process.env.PROMTOOL_BIN || findOnPath('promtool');

export const ALERTS_FILE = `${CHART}/files/alerts.yaml`;
