import { join } from 'node:path';
import { KCP_TENANTS, shellWord } from '@kascade/sandbox';

interface Running {
  dir: string;
  services: boolean;
  kcp?: boolean;
  already?: boolean;
}

/** How to use a sandbox that is up, as lines to paste into a shell. */
export function sandboxGuide({ dir, services, kcp, already }: Running): string {
  const path = (name: string) => shellWord(join(dir, name));
  const sources = kcp
    ? KCP_TENANTS.map((name) => `kubectl --kubeconfig ${path(`${name}.kubeconfig`)} get databases`)
    : [`kubectl --kubeconfig ${path('source.kubeconfig')} get namespaces`];
  const lines = [
    `. ${path('env')}`,
    'kubectl get copysets -A',
    ...sources,
    services ? 'kascade status' : 'kascade run all',
    `kascade sandbox down --dir ${shellWord(dir)}`,
  ];
  const heading = `The sandbox is ${already ? 'already ' : ''}up, with its logs in ${path('logs')}. To use it:`;
  return [heading, '', ...lines.map((line) => `  ${line}`)].join('\n');
}
