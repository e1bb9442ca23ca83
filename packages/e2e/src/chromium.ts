import { findOnPath } from '@kascade/sandbox';

/** Undefined where there is none, and the browser tests are skipped. */
export const CHROMIUM = process.env.CHROMIUM_BIN || findOnPath('chromium');
