import { withReader } from '@kascade/operations/journal';
import { Refusal } from '../refusal.ts';

/** Connects for one call, so that the console starts without NATS, and has history whenever that is there. */
export const withJournal: typeof withReader = (flags, use) =>
  withReader(flags, use).catch((error: Error) => {
    throw new Refusal('no-journal', error.message);
  });
