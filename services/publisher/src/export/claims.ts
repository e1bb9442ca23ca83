import { type PublishedResource, relatedTypesOf } from '@kascade/published';

export interface Claim {
  /** Absent or empty for the core group. */
  group?: string;
  resource: string;
  identityHash?: string;
}

/** `PLURAL.GROUP`, or the plural alone in the core group. */
export const resourceOf = ({ group, resource }: Claim): string => (group ? `${resource}.${group}` : resource);

/** The claims that a PublishedResource needs. `own` has the resources that the export holds, or is about to. */
export function claimsOf(spec: PublishedResource['spec'], own: ReadonlySet<string>): Claim[] {
  const claims: Claim[] = [{ resource: 'events' }];
  if (spec.filter?.namespace || spec.related.length > 0) claims.push({ resource: 'namespaces' });
  if (spec.enableWorkspacePaths) claims.push({ group: 'core.kcp.io', resource: 'logicalclusters' });
  for (const related of spec.related) {
    const { group, resource } = relatedTypesOf(related).source;
    const claim = { group: group || undefined, resource, identityHash: related.identityHash || undefined };
    if (resource && !own.has(resourceOf(claim))) claims.push(claim);
  }
  return claims;
}
