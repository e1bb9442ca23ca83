import { z } from 'zod';

export type Path = readonly PropertyKey[];

export interface Remark {
  /** The field of the origin's document that it is about. */
  path: Path;
  message: string;
}

export const remarkIf = (condition: unknown, path: Path, message: string): Remark[] =>
  condition ? [{ path, message }] : [];

/** What one document becomes. */
export interface Conversion {
  /** Objects for the source. */
  sources: object[];
  /** The CopySet, for the service cluster. It is checked against its schema afterwards. */
  set: { name: string; spec: object };
  /** Its objects among those of `--rendered`. */
  used?: object[];
  /** Where the result means something else than the origin did. */
  notes: Remark[];
}

const isEmpty = (value: unknown): boolean =>
  !value || (typeof value === 'object' && Object.values(value).every((part) => isEmpty(part)));

/** A field of the origin that Kascade cannot express. It may be absent, false or empty. */
export const unsupported = (why: string) => z.unknown().refine(isEmpty, `cannot be expressed: ${why}`).optional();

/** A list that may be left out, or left blank. */
export const list = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

export const strings = z.record(z.string(), z.string()).nullish();
