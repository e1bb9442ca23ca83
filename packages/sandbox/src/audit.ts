import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';

/** The server cannot switch rotation off, so its threshold is put out of reach. */
const ROTATE_AT_MB = 1_000_000;

/**
 * Sets up an audit log that is appended to across restarts: one line per request (two per watch),
 * with the bodies of writes, for everyone but the server itself and `unaudited`.
 */
export async function prepareAudit(home: string, unaudited: string): Promise<{ log: string; flags: string[] }> {
  const policyFile = join(home, 'audit-policy.yaml');
  const log = join(home, 'audit.log');
  const policy = {
    apiVersion: 'audit.k8s.io/v1',
    kind: 'Policy',
    omitStages: ['RequestReceived'],
    rules: [
      { level: 'None', users: ['system:apiserver', unaudited] },
      { level: 'Request', verbs: ['create', 'update', 'patch', 'delete', 'deletecollection'] },
      { level: 'Metadata' },
    ],
  };
  await writeFile(policyFile, stringify(policy));
  return {
    log,
    flags: [`--audit-policy-file=${policyFile}`, `--audit-log-path=${log}`, `--audit-log-maxsize=${ROTATE_AT_MB}`],
  };
}
