export interface Remark {
  /** The field of the PublishedResource that it is about. */
  path: readonly PropertyKey[];
  message: string;
}

/** Records why a field cannot be converted. */
export type Refuse = (path: PropertyKey[], message: string) => undefined;

/** Refuses fields below `prefix`. */
export const below =
  (refuse: Refuse, ...prefix: PropertyKey[]): Refuse =>
  (path, message) =>
    refuse([...prefix, ...path], message);
