import { type KindRef, kindKey } from '@kascade/api';
import type { Fields, KubeObject } from '@kascade/kube';
import { allocationsOf } from './generated.ts';
import { CONTENT_MANAGER, entriesOf, ownedPaths } from './ownership.ts';
import { counterpart, isWithin, type Path, valueAt } from './paths.ts';
import { writersOf } from './writers.ts';

/** In the default range, a server leaves the ports below this one to those who choose theirs. */
export const FIRST_DYNAMIC_PORT = 30_086;

/**
 * A server-side apply of `clusterIP: ""` or `nodePort: null` owns the value that the server then allocates, just as
 * one that pins it. These are the fields of a Service of which that cannot be told.
 */
export function possiblyAllocatedPaths(service: KubeObject): Path[] {
  const owners = writersOf(service).map((entry) => ({ entry, paths: ownedPaths(service, [entry]) }));
  const ownersOf = (path: Path) => owners.filter(({ paths }) => paths.some((it) => isWithin(path, it)));
  const isOnlyApplied = (path: Path) =>
    ownersOf(path).length > 0 && ownersOf(path).every(({ entry }) => entry.operation === 'Apply');
  const mayBeAllocated = (path: Path) => {
    if (path[1] === 'clusterIP') return ownersOf(['spec', 'clusterIPs']).length === 0;
    return path[1] === 'ports' && Number(valueAt(service, path)) >= FIRST_DYNAMIC_PORT;
  };
  return allocationsOf(service).filter((path) => isOnlyApplied(path) && mayBeAllocated(path));
}

export const isOwnedByKascade = (copy: KubeObject, path: Path): boolean =>
  ownedPaths(copy, entriesOf(copy, CONTENT_MANAGER)).some((it) => isWithin(path, it));

/**
 * The addresses and ports in the content that the service cluster may replace with its own. A server allocates only
 * once, so a new value for one that Kascade has written is the author's.
 */
export function dispensablePaths(
  content: Fields,
  { kind, source, copy }: { kind: KindRef; source: KubeObject; copy?: KubeObject },
): Path[] {
  if (kindKey(kind) !== 'Service') return [];
  const values = possiblyAllocatedPaths(source).map((path) => valueAt(source, path));
  const isWritten = (path: Path) => copy && isOwnedByKascade(copy, counterpart(content, path, copy) ?? []);
  return allocationsOf(content).filter((path) => values.includes(valueAt(content, path)) && !isWritten(path));
}
