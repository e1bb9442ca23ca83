import { randomBytes } from 'node:crypto';
import { mkdir, readFile, rm, statfs, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { repeat, runServices, type Service, type ServiceFlags } from '@kascade/runtime';
import { connect } from 'nats';
import { connectionOptions } from './connection.ts';
import { type NatsServer, startNatsServer } from './nats-server.ts';

const USER = 'kascade';
/** With less than this free, a disk counts as full. The chart's servers have the same limit. */
const MIN_FREE_BYTES = 4 * 2 ** 20;
const DISK_CHECK_MS = 2000;

/** A new file, since one that is there already may be open to others. */
async function writePrivate(path: string, text: string): Promise<void> {
  await rm(path, { force: true });
  await writeFile(path, text, { mode: 0o600, flag: 'wx' });
}

/** Two servers on one store would corrupt it. */
async function refuseIfInUse(dir: string): Promise<void> {
  const earlier = await readFile(join(dir, 'url'), 'utf8')
    .then((natsUrl) => connect({ ...connectionOptions({ natsUrl }), reconnect: false }))
    .catch(() => undefined);
  if (!earlier) return;
  await earlier.close();
  throw new Error(`another process has its NATS server in ${dir}: stop it, or name another directory`);
}

async function isFull(dir: string): Promise<boolean> {
  const { bavail, bsize } = await statfs(dir);
  return bavail * bsize < MIN_FREE_BYTES;
}

/** Passes the server's complaints on, and fails once the server is of no more use. */
function supervise(server: NatsServer, dir: string, droppedHistory: boolean): Service {
  const full = new Error(`the disk of ${dir} is full: start again, which drops the history if it still is`);
  return async ({ log, signal, readyWhen }) => {
    readyWhen(() => undefined);
    if (droppedHistory) log.warn({ dir }, 'the disk was full, so the history was dropped');
    const failure = await new Promise<Error | undefined>((end) => {
      server.log.on('line', (line) => {
        if (/\[(WRN|ERR|FTL)\]/.test(line)) log.warn({ detail: line }, 'nats-server reports a problem');
        // After one failed write, a server takes no other until it is restarted.
        if (/no space left on device|disk quota exceeded/.test(line)) end(full);
      });
      void server.exited.then(() => end(new Error('the embedded nats-server has ended')));
      const checkDisk = async () => {
        if (await isFull(dir)) end(full);
      };
      void repeat(DISK_CHECK_MS, signal, checkDisk, end).then(() => end(undefined));
    });
    if (!failure) return;
    // A server that hangs would keep the other services from stopping.
    await server.stop();
    throw failure;
  };
}

/**
 * Like `runServices`, on a nats-server of their own that keeps its store in `directory`. It listens on loopback, with a
 * new password that only this user can read, in the file `url` there. It never outlives this process.
 */
export async function runOnEmbeddedBus(
  services: Record<string, Service>,
  flags: ServiceFlags,
  directory: string,
): Promise<void> {
  const dir = resolve(directory);
  await mkdir(dir, { recursive: true, mode: 0o700 });
  await refuseIfInUse(dir);
  // A server that cannot write carries no work, so its history has to go.
  const droppedHistory = await isFull(dir);
  if (droppedHistory) await rm(join(dir, 'jetstream'), { recursive: true, force: true });
  const password = randomBytes(24).toString('hex');
  const configFile = join(dir, 'nats.conf');
  await writePrivate(configFile, `authorization { user: ${USER}, password: "${password}" }\n`);
  const server = await startNatsServer(configFile, dir);
  try {
    const natsUrl = `nats://${USER}:${password}@${server.address}`;
    await writePrivate(join(dir, 'url'), `${natsUrl}\n`);
    await runServices({ nats: supervise(server, dir, droppedHistory), ...services }, { ...flags, natsUrl });
  } finally {
    await server.stop();
    await rm(join(dir, 'url'), { force: true });
  }
}
