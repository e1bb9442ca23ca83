export const number = (value: number): string => value.toLocaleString('en');

export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${number(count)} ${count === 1 ? noun : plural}`;

/** Text that starts with a name such as `shop/orders` stays as it is. */
export const capitalized = (text: string): string =>
  text.replace(/^[a-z](?=[a-z-]*([ ,:;]|$))/, (it) => it.toUpperCase());

/** As kubectl gives an age: `45s`, `12m`, `3h 20m`, `2d 4h`. */
export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes === 0) return `${seconds}s`;
  if (hours === 0) return `${minutes}m`;
  if (hours < 24) return `${hours}h ${minutes % 60}m`;
  return `${Math.floor(hours / 24)}d ${hours % 24}h`;
}
