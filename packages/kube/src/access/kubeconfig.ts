import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { formatIssues } from '@kascade/api';
import { type Document, parseAllDocuments } from 'yaml';
import { z } from 'zod';
import { joinHostPort } from './proxy.ts';
import { Cluster, Context, Kubeconfig, User } from './schema.ts';

export interface KubeconfigChoice {
  /** One path, or several as in `KUBECONFIG`. Default: `KUBECONFIG`, in-cluster, then `~/.kube/config`. */
  kubeconfig?: string;
  context?: string;
  overrides?: Overrides;
}

/** These replace what the context's cluster has. */
export interface Overrides {
  server?: string;
  caFile?: string;
}

/** An entry of a kubeconfig. Its relative paths start from the directory of `file`. */
export type Entry<T> = T & { name: string; file: string };

/** One context, with its cluster and its user. */
export interface ChosenContext {
  name: string;
  /** Names the context in an error. */
  about: string;
  /** With a scheme, and no slash at its end. */
  server: string;
  cluster: Entry<Cluster>;
  user?: Entry<User>;
}

type File = Kubeconfig & { path: string };

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

/** The files to read; none for a pod's own account. As with kubectl, only `KUBECONFIG` may name one that is missing. */
export function findKubeconfigs({ kubeconfig }: KubeconfigChoice): string[] {
  const { KUBECONFIG, KUBERNETES_SERVICE_HOST } = process.env;
  if (kubeconfig) return kubeconfig.split(delimiter).filter(Boolean);
  const listed = KUBECONFIG?.split(delimiter).filter(existsSync) ?? [];
  if (listed.length > 0 || KUBERNETES_SERVICE_HOST) return listed;
  if (KUBECONFIG) throw new Error(`no kubeconfig: KUBECONFIG is ${KUBECONFIG}, and no such file exists`);
  const home = join(homedir(), '.kube', 'config');
  if (existsSync(home)) return [home];
  throw new Error('no kubeconfig: pass --kubeconfig, or set KUBECONFIG');
}

/** As with kubectl, only the first document counts, and of a repeated key the last. */
export function readDocument(path: string): Document | undefined {
  // A bare CR ends a line in YAML, but not for this parser.
  const text = readFileSync(path, 'utf8').replace(/\r(?!\n)/g, '\n');
  const [document] = parseAllDocuments(text, { merge: true, uniqueKeys: false });
  if (document?.errors[0]) throw document.errors[0];
  return document;
}

function readFile(path: string): File {
  try {
    return { ...Kubeconfig.parse(readDocument(path)?.toJS() ?? {}), path: resolve(path) };
  } catch (error) {
    // Only the first line: a YAML error goes on to quote the file, which holds credentials.
    const cause = error instanceof z.ZodError ? formatIssues(error) : (error as Error).message.split('\n')[0];
    throw new Error(`cannot read the kubeconfig ${path}: ${cause}`);
  }
}

function serviceAccountFile(): File {
  const { KUBERNETES_SERVICE_HOST: host = '', KUBERNETES_SERVICE_PORT: port = '443' } = process.env;
  const name = 'in-cluster';
  return {
    path: join(SERVICE_ACCOUNT, 'token'),
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster: { server: `https://${joinHostPort(host, port)}`, 'certificate-authority': 'ca.crt' } }],
    users: [{ name, user: { tokenFile: 'token' } }],
  };
}

/** As with kubectl, the first file to define a name wins. */
function findEntry<T>(
  files: File[],
  kind: 'cluster' | 'user' | 'context',
  name: string | undefined,
  schema: z.ZodType<T>,
): Entry<T> | undefined {
  if (name === undefined) return undefined;
  for (const file of files) {
    const entry = file[`${kind}s`]?.find((it) => it.name === name);
    if (!entry) continue;
    const parsed = schema.safeParse(entry[kind] ?? {});
    if (parsed.success) return { ...parsed.data, name, file: file.path };
    throw new Error(`cannot read the ${kind} "${name}" in ${file.path}: ${formatIssues(parsed.error)}`);
  }
  return undefined;
}

/** kubectl speaks plain HTTP to a server with no scheme. Beside a CA, that cannot be what was meant. */
function serverOf(cluster: Cluster): string | undefined {
  const { server = '' } = cluster;
  const hasAuthority = cluster['certificate-authority'] || cluster['certificate-authority-data'];
  const url = server.includes('://') || hasAuthority ? server : `http://${server}`;
  return /^https?:\/\//i.test(url) && URL.canParse(url) ? url.replace(/\/+$/, '') : undefined;
}

export const isSecure = (server: string): boolean => /^https:/i.test(server);

function overridden(cluster: Entry<Cluster>, { server, caFile }: Overrides): Entry<Cluster> {
  const ca = caFile && { 'certificate-authority': resolve(caFile), 'certificate-authority-data': undefined };
  // Such a host never means plain HTTP.
  const url = server && (server.includes('://') ? server : `https://${server}`);
  return { ...cluster, ...ca, server: url || cluster.server };
}

/** Reads the named context, or else the current one. */
export function readContext(paths: string[], chosen?: string, overrides: Overrides = {}): ChosenContext {
  const files = paths.length > 0 ? paths.map(readFile) : [serviceAccountFile()];
  const where = paths.join(delimiter) || SERVICE_ACCOUNT;
  const current = files.map((file) => file['current-context']).find(Boolean);
  const name = paths.length > 0 ? chosen || current : current;
  if (!name) throw new Error(`the kubeconfig ${where} has no current-context`);

  const context = findEntry(files, 'context', name, Context);
  const written = findEntry(files, 'cluster', context?.cluster, Cluster);
  const cluster = written && overridden(written, overrides);
  if (!context || !cluster?.server) throw new Error(`the kubeconfig ${where} has no context "${name}" with a cluster`);
  const about = `the context "${name}" in ${where}`;
  const server = serverOf(cluster);
  if (!server) throw new Error(`the server of ${about} is no URL: write it as https://HOST:PORT`);
  const user = findEntry(files, 'user', context.user, User);
  if (context.user && !user && isSecure(server))
    throw new Error(`${about} names the user "${context.user}", which is not defined`);
  return { name, about, server, cluster, user };
}

export const pathIn = ({ file }: { file: string }, path: string): string => resolve(file, '..', path);

/** A PEM text that an entry has either in a file or inline, in base64. */
export function readPem(entry: { file: string }, path?: string, data?: string): string | undefined {
  if (path) return readFileSync(pathIn(entry, path), 'utf8');
  return data && Buffer.from(data, 'base64').toString();
}
