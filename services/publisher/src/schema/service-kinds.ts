import { type Client, type KubeObject, type ResourceType, servedVersionsOf } from '@kascade/kube';
import { type CrdSpec, compareVersions, crdKind, namesOf } from './crd.ts';
import { type Models, schemaFromOpenApi } from './from-openapi.ts';

export interface GroupKind {
  group: string;
  kind: string;
}

/** A kind as the service cluster defines it. */
export interface Original {
  spec: CrdSpec;
  /** Its CRD's; 0 for a built-in kind. */
  generation: number;
  builtIn?: true;
}

/** The service cluster serves no such kind and has no CRD for it, so it holds no object of it either. */
export class KindGoneError extends Error {
  constructor(readonly missing: GroupKind) {
    super(`the service cluster has no kind ${missing.kind} in the group "${missing.group}"`);
  }
}

/** The OpenAPI document is large, and changes only with the server. */
const BUILT_IN_MAX_AGE_MS = 10 * 60_000;

const versionOf = ({ apiVersion }: ResourceType) => apiVersion.slice(apiVersion.indexOf('/') + 1);

function originalOf(crd: KubeObject): Original {
  const { conversion: _conversion, ...spec } = crd.spec as CrdSpec & { conversion?: object };
  return { spec, generation: crd.metadata.generation ?? 0 };
}

/** `served` has the kind once for each version, the preferred one first. */
export function builtInSpecOf(group: string, served: [ResourceType, ...ResourceType[]], models: Models): CrdSpec {
  const [preferred] = served;
  const { kind } = preferred;
  const versions = served.map((type) => ({
    name: versionOf(type),
    served: true,
    storage: type === preferred,
    schema: { openAPIV3Schema: schemaFromOpenApi(models, { group, version: versionOf(type), kind }) },
    subresources: type.hasStatus ? { status: {} } : {},
  }));
  return {
    group,
    names: namesOf(preferred),
    scope: preferred.namespaced ? 'Namespaced' : 'Cluster',
    versions: versions.sort((a, b) => compareVersions(a.name, b.name)),
  };
}

/** Reads the definitions of the service cluster's kinds. It asks one group at a time, so a failing API hides no other. */
export class ServiceKinds {
  readonly #builtIn = new Map<string, { spec: CrdSpec; readAt: number }>();

  constructor(private readonly service: Client) {}

  /** Throws {@link KindGoneError}. */
  async originalOf(wanted: GroupKind): Promise<Original> {
    const { group, kind } = wanted;
    const apiVersions = await servedVersionsOf(this.service, group);
    const types = await Promise.all(apiVersions.map((apiVersion) => this.service.discover(apiVersion)));
    const [preferred, ...others] = types.flat().filter((type) => type.kind === kind);
    if (!preferred) return originalOf(await this.#unservedCrd(wanted));

    const crd = await this.service.get({ ...crdKind, name: `${preferred.plural}.${group || 'core'}` });
    if (crd) return originalOf(crd);
    return { spec: await this.#builtInSpec(group, [preferred, ...others]), generation: 0, builtIn: true };
  }

  /** Discovery lags behind a new CRD, and behind a server's start. */
  async #unservedCrd(wanted: GroupKind): Promise<KubeObject> {
    for (const { metadata } of await this.service.list(crdKind, { metadataOnly: true })) {
      if (metadata.name.slice(metadata.name.indexOf('.') + 1) !== wanted.group) continue;
      const crd = await this.service.get({ ...crdKind, name: metadata.name });
      if (crd && originalOf(crd).spec.names.kind === wanted.kind) return crd;
    }
    throw new KindGoneError(wanted);
  }

  async #builtInSpec(group: string, served: [ResourceType, ...ResourceType[]]): Promise<CrdSpec> {
    const key = JSON.stringify(served);
    const known = this.#builtIn.get(key);
    if (known && Date.now() - known.readAt < BUILT_IN_MAX_AGE_MS) return known.spec;
    const { definitions } = (await this.service.request('GET', '/openapi/v2')) as { definitions: Models };
    const spec = builtInSpecOf(group, served, definitions);
    this.#builtIn.set(key, { spec, readAt: Date.now() });
    return spec;
  }
}
