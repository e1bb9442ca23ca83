export const checks = [
  'wrong DELETE',
  'deleted in use',
  'out of order',
  'early DELETE',
  'budget exceeded',
  'wrong propagation',
  'lost protection',
  'early release',
  'leftover copy',
  'stuck finalizer',
  'out of sync',
] as const;

export interface Finding {
  check: (typeof checks)[number];
  /** The object's namespace and name, or the set's name. */
  key: string;
  detail: string;
}
