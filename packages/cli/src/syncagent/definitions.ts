import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, hasCode, isFields, type KubeObject, type Manifest } from '@kascade/kube';

const SERVED_WITHIN_MS = 30_000;
const manager = { fieldManager: 'kascade-syncagent' };

interface Definition extends Manifest {
  spec: { group: string; names: { kind: string }; versions: { name: string }[] };
}

/** The path of every property in a CRD's schemas. */
function* fieldsOf(node: unknown, path = ''): Iterable<string> {
  if (Array.isArray(node)) for (const item of node) yield* fieldsOf(item, path);
  if (!isFields(node)) return;
  for (const [key, child] of Object.entries(node)) {
    if (path.endsWith('/properties')) yield `${path}/${key}`;
    yield* fieldsOf(child, `${path}/${key}`);
  }
}

/** A CRD that has a field unknown here is of a newer release. Replacing it would take that field out of every set. */
export function isOutdated(installed: unknown, wanted: unknown): boolean {
  const [has, wants] = [new Set(fieldsOf(installed)), new Set(fieldsOf(wanted))];
  return has.size < wants.size && [...has].every((field) => wants.has(field));
}

export interface Installation {
  definition: Definition;
  /** Prints it. */
  command: string;
  /** False for one that is another project's, once it is there. */
  upgrades: boolean;
}

const forbidden = (problem: string, { definition, command }: Installation, refusal: Error) =>
  new Error(`the CRD ${definition.metadata.name} ${problem}: run ${command} | kubectl apply -f - (${refusal.message})`);

/** Returns the server's refusal, if the agent may not read or create it. */
async function bringUpToDate(client: Client, installation: Installation): Promise<Error | undefined> {
  const { definition, upgrades } = installation;
  let installed: KubeObject | undefined;
  try {
    installed = await client.get({ ...definition, name: definition.metadata.name });
    if (!installed) await client.create(definition, manager);
    else if (upgrades && isOutdated(installed.spec, definition.spec)) await client.apply(definition, manager);
  } catch (error) {
    // The server would drop the fields that the old one lacks.
    if (hasCode(error, 403) && installed)
      throw forbidden('is out of date, and the agent may not update it', installation, error);
    if (hasCode(error, 403)) return error;
    // Another agent has just made it.
    if (!hasCode(error, 409)) throw error;
  }
  return undefined;
}

async function isServed(client: Client, { spec: { group, names, versions } }: Definition): Promise<boolean> {
  const types = await client.discover(`${group}/${versions[0]?.name}`);
  return types.some(({ kind }) => kind === names.kind);
}

/** Installs or upgrades a CRD where the agent may, and returns once it is served. */
export async function install(client: Client, installation: Installation): Promise<void> {
  const { definition } = installation;
  const refusal = await bringUpToDate(client, installation);
  for (const started = Date.now(); !(await isServed(client, definition)); await sleep(100)) {
    if (refusal) throw forbidden('is missing, and the agent may not install it', installation, refusal);
    if (Date.now() - started > SERVED_WITHIN_MS)
      throw new Error(`the CRD ${definition.metadata.name} is not served: see its conditions`);
  }
}
