import type { Copy, Occupant, Source } from '@kascade/api';
import type { KubeObject } from '@kascade/kube';

/** A symbol survives a spread, and is in no JSON and no digest. So the object never gets into an event. */
const WHOLE = Symbol('whole object');

type Description = (Source | Copy | Occupant) & { [WHOLE]?: KubeObject };

/** Keeps an object with its description, for the expressions of a mapping to read. */
export function keepWhole(description: Description, object: KubeObject): void {
  description[WHOLE] = object;
}

/** Undefined unless a mapping reads objects of that kind. */
export const wholeOf = (description: Description | undefined): KubeObject | undefined => description?.[WHOLE];
