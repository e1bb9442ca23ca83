import { busFlags, flag } from '@kascade/runtime';

/** A bus of the process's own excludes the flags that name another. */
export const embeddedFlag = (description: string) =>
  flag('--embedded-nats <dir>', description).conflicts(busFlags().map((other) => other.attributeName()));
