import {
  allWorkspaces,
  type Client,
  endpointSliceKind,
  endpointsOf,
  hasCode,
  type KubeObject,
  type Manifest,
  ownWorkspace,
} from '@kascade/kube';
import type { ApiType } from '@kascade/published';
import { type SchemaSpec, schemaKind } from '../schema/manifest.ts';
import { resourceOfSchema } from '../schema/name.ts';
import { resourceOf } from './claims.ts';
import { type ApiExport, type ExportChange, exportKind, mergeOffer, type Offer } from './merge.ts';

/** kcp's own controllers write the export too. */
const MAX_ATTEMPTS = 5;

/** The export that a slice names, which may be in another workspace. */
export function exportOf(source: Client, slice: KubeObject): { workspace: Client; name: string } {
  const { name, path } = (slice.spec as { export: { name: string; path?: string } }).export;
  return { workspace: path ? ownWorkspace(source, path) : source, name };
}

async function readExport(workspace: Client, name: string): Promise<ApiExport> {
  const found = await workspace.get({ ...exportKind, name });
  if (!found) throw new Error(`there is no APIExport ${name}: create it, with an empty spec`);
  return found as ApiExport;
}

/** The provider's side in kcp, for one pass: the APIExport, the schemas beside it, and its endpoints. */
export class Provider {
  private constructor(
    readonly workspace: Client,
    private readonly endpoints: Client[],
    public apiExport: ApiExport,
  ) {}

  static async open(source: Client, sliceName: string): Promise<Provider> {
    const slice = await source.get({ ...endpointSliceKind, name: sliceName });
    if (!slice) throw new Error(`there is no APIExportEndpointSlice ${sliceName}. kcp makes one for each APIExport`);
    const { workspace, name } = exportOf(source, slice);
    const endpoints = endpointsOf(slice).map((url) => allWorkspaces(source, url));
    return new Provider(workspace, endpoints, await readExport(workspace, name));
  }

  /** The names of the schemas in the export. */
  get schemas(): string[] {
    return this.apiExport.spec?.resources?.map(({ schema }) => schema) ?? [];
  }

  async readSchema(name: string): Promise<SchemaSpec | undefined> {
    return (await this.workspace.get({ ...schemaKind, name }))?.spec as SchemaSpec | undefined;
  }

  /** A schema's name stands for its content, so one that exists is left as it is. */
  async ensureSchema(manifest: Manifest): Promise<void> {
    if (await this.workspace.get({ ...schemaKind, name: manifest.metadata.name }, { metadataOnly: true })) return;
    await this.workspace.create(manifest).catch((error) => {
      if (!hasCode(error, 409)) throw error;
    });
  }

  /** Returns what it changed. */
  async add(offer: Offer, agent: string): Promise<ExportChange | undefined> {
    const { name } = this.apiExport.metadata;
    for (let attempt = 1; ; attempt++) {
      const change = mergeOffer(this.apiExport, offer, agent);
      if (!change) return undefined;
      try {
        this.apiExport = (await this.workspace.patch({ ...exportKind, name }, change.patch)) as ApiExport;
        return change;
      } catch (error) {
        if (!hasCode(error, 409) || attempt === MAX_ATTEMPTS) throw error;
        this.apiExport = await readExport(this.workspace, name);
      }
    }
  }

  /** Whether any tenant has an object of an exported kind. Throws if that cannot be told. */
  async hasObjects({ group, names, versions }: SchemaSpec): Promise<boolean> {
    const version = versions.find(({ served }) => served)?.name;
    for (const endpoint of this.endpoints) {
      const list = await endpoint.request('GET', `/apis/${group}/${version}/${names.plural}`, { query: { limit: 1 } });
      const { items = [], metadata } = list as { items?: unknown[]; metadata?: { continue?: string } };
      if (items.length > 0 || metadata?.continue) return true;
    }
    return false;
  }

  /** The kind of a type that the export holds or claims, if kcp shows it. */
  async kindOf(type: ApiType): Promise<string | undefined> {
    const own = this.schemas.find((name) => resourceOfSchema(name) === resourceOf(type));
    if (own) return (await this.readSchema(own))?.names.kind;
    const served = await this.endpoints[0]?.discover(`${type.group}/${type.version}`).catch((error) => {
      if (!hasCode(error, 403)) throw error;
    });
    return served?.find(({ plural }) => plural === type.resource)?.kind;
  }
}
