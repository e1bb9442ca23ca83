import { EVENT_FORMAT, formatIssues, JournalEvent } from '@kascade/api';

export type Decoded = { event: JournalEvent; problem?: undefined } | { event?: undefined; problem: string };

/** Reads one event. The problem never quotes the input. */
export function decodeEvent(text: string): Decoded {
  let value: { v?: unknown } | null;
  try {
    value = JSON.parse(text);
  } catch {
    return { problem: 'it is not valid JSON' };
  }
  if (typeof value?.v === 'number' && value.v > EVENT_FORMAT) {
    return { problem: `its format is ${value.v}, and this version reads up to ${EVENT_FORMAT}: upgrade Kascade` };
  }
  const parsed = JournalEvent.safeParse(value);
  return parsed.success ? { event: parsed.data } : { problem: formatIssues(parsed.error).slice(0, 300) };
}
