import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runProgram } from '../command.ts';

export interface KeyPair {
  cert: string;
  key: string;
}

/** Writes `NAME.crt` and `NAME.key`, by default for loopback. Without an issuer, it is self-signed. */
export async function issueCertificate(
  dir: string,
  name: string,
  { hosts = 'IP:127.0.0.1,DNS:localhost', issuer }: { hosts?: string; issuer?: string } = {},
): Promise<KeyPair> {
  const [cert, key] = [join(dir, `${name}.crt`), join(dir, `${name}.key`)];
  const { code, stderr } = await runProgram('openssl', [
    ...'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1'.split(' '),
    ...['-subj', `/CN=${name}`, '-addext', `subjectAltName=${hosts}`, '-keyout', key, '-out', cert],
    ...(issuer ? ['-CA', join(dir, `${issuer}.crt`), '-CAkey', join(dir, `${issuer}.key`)] : []),
  ]);
  if (code !== 0) throw new Error(`openssl failed: ${stderr}`);
  return { cert: readFileSync(cert, 'utf8'), key: readFileSync(key, 'utf8') };
}
