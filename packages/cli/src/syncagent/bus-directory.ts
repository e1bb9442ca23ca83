import { lstat, mkdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { digest } from '@kascade/api';

/** A temporary directory that is the same at each start of one installation, so a restart keeps the history and leaks nothing. */
export async function busDirectoryOf(agent: string, installation: string[]): Promise<string> {
  const user = process.getuid?.();
  const dir = join(tmpdir(), `kascade-${agent}-${digest([user, installation], 4)}`);
  const advice = 'name a directory with --embedded-nats, or a server with --nats-url';
  await mkdir(dir, { recursive: true, mode: 0o700 }).catch((error: Error) => {
    throw new Error(`there is no place for the bus: ${error.message}; ${advice}`);
  });
  // Anyone can work the name out, and could have made it first.
  const found = await lstat(dir);
  if (!found.isDirectory() || found.uid !== user || found.mode & 0o007)
    throw new Error(`${dir} is not a private directory of this user: ${advice}`);
  return dir;
}
