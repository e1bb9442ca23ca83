import { linkKeys } from '@kascade/api';
import { byBytes, resourceOfSchema } from '../schema/name.ts';
import { type Claim, resourceOf } from './claims.ts';

export const exportKind = { apiVersion: 'apis.kcp.io/v1alpha2', kind: 'APIExport' } as const;

/**
 * Where kcp keeps what only v1alpha1 can say of a claim. api-syncagent reads that version, and takes a claim without
 * `all` for a missing one. Writing through v1alpha1 would do this too, but lose other claims' `defaultSelector`.
 */
const OLD_CLAIMS_ANNOTATION = 'apis.v1alpha2.kcp.io/v1alpha1-permission-claims';

interface ExportedResource {
  group: string;
  name: string;
  schema: string;
  storage?: { crd?: object };
}

export interface ApiExport {
  metadata: { name: string; uid: string; resourceVersion: string; annotations?: Record<string, string> };
  spec?: { resources?: ExportedResource[]; permissionClaims?: (Claim & { verbs: string[] })[] };
}

/** What one PublishedResource needs of the export. */
export interface Offer {
  schema: string;
  claims: Claim[];
}

export interface ExportChange {
  /** A merge patch that holds only while the export is unchanged. */
  patch: object;
  added?: string;
  replaced?: string;
  claimed: string[];
}

/** The export's entry for the resource that this schema defines. */
export const entryFor = ({ spec }: ApiExport, schema: string): ExportedResource | undefined =>
  spec?.resources?.find((entry) => resourceOfSchema(entry.schema) === resourceOfSchema(schema));

function withSchema(apiExport: ApiExport, schema: string): ExportedResource[] {
  const replaced = entryFor(apiExport, schema);
  if (replaced?.storage && !replaced.storage.crd)
    throw new Error(
      `the APIExport serves ${resourceOfSchema(schema)} from virtual storage: project it to another name`,
    );
  const [, name = '', ...group] = schema.split('.');
  const others = apiExport.spec?.resources?.filter((entry) => entry !== replaced) ?? [];
  return [...others, { storage: { crd: {} }, ...replaced, group: group.join('.'), name, schema }].sort((a, b) =>
    byBytes(resourceOfSchema(a.schema), resourceOfSchema(b.schema)),
  );
}

/** kcp takes one claim for each resource. One that is there stands, however narrow its verbs are. */
function missingClaims(present: Claim[], wanted: Claim[]): Claim[] {
  const missing: Claim[] = [];
  for (const claim of wanted) {
    const found = [...present, ...missing].find((it) => resourceOf(it) === resourceOf(claim));
    if (!found) missing.push(claim);
    else if (claim.identityHash && claim.identityHash !== found.identityHash)
      throw new Error(`the APIExport claims ${resourceOf(claim)} with another identityHash: correct one of the two`);
  }
  return missing;
}

function oldClaimsWith(annotation: string | undefined, added: Claim[]): string {
  const recorded = JSON.parse(annotation ?? '[]') as Claim[];
  const others = recorded.filter((claim) => !added.some((it) => resourceOf(it) === resourceOf(claim)));
  return JSON.stringify([...others, ...added.map((claim) => ({ ...claim, all: true }))]);
}

const byGroupAndResource = (a: Claim, b: Claim) =>
  byBytes(a.group ?? '', b.group ?? '') || byBytes(a.resource, b.resource);

/** Adds an offer to an export, and removes nothing but an older schema of its resource. Undefined if all is there. */
export function mergeOffer(apiExport: ApiExport, { schema, claims }: Offer, agent: string): ExportChange | undefined {
  const { resourceVersion, annotations = {} } = apiExport.metadata;
  const present = apiExport.spec?.permissionClaims ?? [];
  const missing = missingClaims(present, claims).sort(byGroupAndResource);
  const before = entryFor(apiExport, schema)?.schema;
  const [isNew, addsClaims] = [before !== schema, missing.length > 0];
  if (!isNew && !addsClaims && annotations[linkKeys.agentLabel]) return undefined;

  const allClaims = [...present, ...missing.map((claim) => ({ ...claim, verbs: ['*'] }))].sort(byGroupAndResource);
  const oldClaims = addsClaims ? oldClaimsWith(annotations[OLD_CLAIMS_ANNOTATION], missing) : undefined;
  return {
    patch: {
      metadata: { resourceVersion, annotations: { [linkKeys.agentLabel]: agent, [OLD_CLAIMS_ANNOTATION]: oldClaims } },
      spec: {
        resources: isNew ? withSchema(apiExport, schema) : undefined,
        permissionClaims: addsClaims ? allClaims : undefined,
      },
    },
    ...(isNew && { added: schema, replaced: before }),
    claimed: missing.map(resourceOf),
  };
}
