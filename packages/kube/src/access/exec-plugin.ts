import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { sep } from 'node:path';
import { text } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { type ChosenContext, pathIn } from './kubeconfig.ts';
import { bearer, type Login, type LoginSource } from './login.ts';
import type { Exec } from './schema.ts';

const UNATTENDED_LIMIT_MS = 30_000;
/** At a terminal, a person may be typing a password or signing in with a browser. */
const ATTENDED_LIMIT_MS = 300_000;
const CLUSTER_EXTENSION = 'client.authentication.k8s.io/exec';

const ExecCredential = z.object({
  status: z.object({
    token: z.string().nullish(),
    clientCertificateData: z.string().nullish(),
    clientKeyData: z.string().nullish(),
    expirationTimestamp: z.string().nullish(),
  }),
});

/** The source's plugin and the service cluster's must not prompt at the same time. */
let terminal: Promise<unknown> = Promise.resolve();

function clusterInfoOf({ server, cluster }: ChosenContext, ca: string | undefined) {
  return {
    server,
    'tls-server-name': cluster['tls-server-name'],
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'] || undefined,
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    'proxy-url': cluster['proxy-url'],
    'disable-compression': cluster['disable-compression'] || undefined,
    config: cluster.extensions?.find(({ name }) => name === CLUSTER_EXTENSION)?.extension ?? null,
  };
}

/** Returns what the plugin printed. Its stderr is ours, and so is its stdin if it is interactive. */
async function run(exec: Exec, spec: { interactive: boolean; cluster?: object }): Promise<string> {
  const { command, args = [], env = [], apiVersion, installHint } = exec;
  const child = spawn(command, args, {
    env: {
      ...process.env,
      ...Object.fromEntries(env.map(({ name, value = '' }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ kind: 'ExecCredential', apiVersion, spec }),
    },
    stdio: [spec.interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
  });
  const kill = () => child.kill('SIGKILL');
  const limitMs = spec.interactive || isatty(2) ? ATTENDED_LIMIT_MS : UNATTENDED_LIMIT_MS;
  const timer = setTimeout(() => child.stdout.destroy(new Error(`gave no answer within ${limitMs / 1000} s`)), limitMs);
  process.once('exit', kill);
  try {
    const [output, [code, signal]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
    if (code !== 0) throw new Error(signal ? `was ended by ${signal}` : `failed with exit code ${code}`);
    return output;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') throw new Error(`is not installed${installHint ? `. ${installHint.trim()}` : ''}`);
    throw code ? new Error(`cannot be started (${code})`) : error;
  } finally {
    clearTimeout(timer);
    process.off('exit', kill);
    kill();
  }
}

/** No error quotes the output, which holds credentials. */
function loginOf(output: string): Login {
  const document = parseDocument(output);
  const status = document.errors.length === 0 ? ExecCredential.safeParse(document.toJS()).data?.status : undefined;
  if (!status) throw new Error('printed no ExecCredential with a status');
  const { token, clientCertificateData: cert, clientKeyData: key, expirationTimestamp } = status;
  if (!cert !== !key) throw new Error('returned only one of a certificate and its key');
  if (!token && !cert) throw new Error('returned neither a token nor a certificate');
  return {
    authorization: bearer(token ?? undefined),
    cert: cert || undefined,
    key: key || undefined,
    expires: expirationTimestamp ? Date.parse(expirationTimestamp) || 0 : undefined,
  };
}

/** A client-go credential plugin. A command with a slash in it is found from the kubeconfig, and any other on PATH. */
export function execPlugin(exec: Exec, user: { file: string }, context: ChosenContext, ca?: string): LoginSource {
  const command = exec.command.includes(sep) ? pathIn(user, exec.command) : exec.command;
  const cluster = exec.provideClusterInfo ? clusterInfoOf(context, ca) : undefined;
  return async () => {
    try {
      const interactive = exec.interactiveMode !== 'Never' && isatty(0);
      if (exec.interactiveMode === 'Always' && !interactive) throw new Error('needs a terminal, and stdin is none');
      const start = () => run({ ...exec, command }, { cluster, interactive });
      const output = interactive ? terminal.then(start, start) : start();
      if (interactive) terminal = output;
      return loginOf(await output);
    } catch (error) {
      throw new Error(`the credential plugin ${command} ${(error as Error).message}`);
    }
  };
}
