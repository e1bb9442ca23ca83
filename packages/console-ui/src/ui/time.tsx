import { useSyncExternalStore } from 'react';
import { duration } from './words.ts';

function everySecond(tick: () => void) {
  const timer = setInterval(tick, 1000);
  return () => clearInterval(timer);
}

/** A value that is made from the present time. Its component is drawn again only when it changes. */
export const useClock = <Value extends string | boolean>(read: (now: number) => Value): Value =>
  useSyncExternalStore(everySecond, () => read(Date.now()));

const inFull = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });
const inShort = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

function Time({ at, children }: { at: string; children: string }) {
  return (
    <time dateTime={at} title={inFull.format(new Date(at))}>
      {children}
    </time>
  );
}

export const Moment = ({ at }: { at: string }) => <Time at={at}>{inShort.format(new Date(at))}</Time>;

export function Age({ since }: { since: string }) {
  return <Time at={since}>{useClock((now) => duration(now - Date.parse(since)))}</Time>;
}

export function TimeLeft({ until }: { until: string }) {
  const end = Date.parse(until);
  return <Time at={until}>{useClock((now) => (now < end ? `in ${duration(end - now)}` : 'now'))}</Time>;
}
