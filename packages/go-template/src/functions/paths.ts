import { posix } from 'node:path';
import type { Bytes } from '../bytes.ts';
import { type Functions, fn } from './signature.ts';

const clean = (path: Bytes) => posix.normalize(path).replace(/(?<=.)\/$/s, '');
const lastElement = (path: Bytes) => path.slice(path.lastIndexOf('/') + 1);

/** Slash-separated paths, as Go's package path has them. No file is looked at. */
export const paths: Functions = {
  base: fn(['characters'], (path) => posix.basename(path) || (path ? '/' : '.')),
  dir: fn(['characters'], (path) => clean(path.slice(0, path.lastIndexOf('/') + 1))),
  clean: fn(['characters'], clean),
  ext: fn(['characters'], (path) => /\.[^.]*$/.exec(lastElement(path))?.[0] ?? ''),
  isAbs: fn(['string'], (path) => path.startsWith('/')),
};
