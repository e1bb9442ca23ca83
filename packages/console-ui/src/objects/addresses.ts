import type { ObjectRef } from '@kascade/api';

export const objectFields = ['apiVersion', 'kind', 'workspace', 'namespace', 'name'] as const;

/** A page's address with its state. Names go into the query, where any text is safe. */
export function addressOf(path: string, state: Record<string, string | undefined>): string {
  const given = Object.entries(state).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return `${path}?${new URLSearchParams(given)}`;
}

export const addressOfObject = (object: ObjectRef): string => addressOf('/objects/one', object);
