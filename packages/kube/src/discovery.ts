import type { KindRef } from '@kascade/api';

/** How a server serves a kind. */
export interface ResourceType extends KindRef {
  plural: string;
  singular?: string;
  shortNames?: string[];
  categories?: string[];
  namespaced: boolean;
  hasStatus: boolean;
  /** Every spelling that kubectl accepts, in lower case. */
  aliases: string[];
  verbs: string[];
}

interface ResourceList {
  resources?: {
    name: string;
    kind: string;
    namespaced: boolean;
    singularName?: string;
    shortNames?: string[];
    categories?: string[];
    verbs?: string[];
  }[];
}

export const versionPath = (apiVersion: string): string =>
  `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion.split('/').map(encodeURIComponent).join('/')}`;

/** Reads the discovery document of one group version. */
export function resourceTypesOf(apiVersion: string, document: unknown): ResourceType[] {
  const resources = (document as ResourceList | undefined)?.resources ?? [];
  return resources
    .filter(({ name }) => !name.includes('/'))
    .map(({ name, kind, namespaced, singularName, shortNames = [], categories, verbs = [] }) => ({
      apiVersion,
      kind,
      plural: name,
      singular: singularName,
      shortNames,
      categories,
      namespaced,
      hasStatus: resources.some((other) => other.name === `${name}/status`),
      aliases: [kind.toLowerCase(), name, ...(singularName ? [singularName] : []), ...shortNames],
      verbs,
    }));
}
