import { once } from 'node:events';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join, resolve } from 'node:path';
import { type Binaries, ensureServers } from './install/ensure-servers.ts';
import { freePort, LOOPBACK } from './ports.ts';
import { defineServer } from './server.ts';

export interface NatsOptions {
  /** State goes to `dir/NAME`, the log to `dir/logs/NAME.log`. */
  dir: string;
  /** Default `nats`. */
  name?: string;
  binaries?: Binaries;
  /** The text of the server's configuration file. The address and the store are set already. */
  config?: string;
  signal?: AbortSignal;
}

export interface Nats {
  readonly url: string;
  stop(): Promise<void>;
  /** Starts the server again, on the same port and store. */
  start(): Promise<void>;
  /** Restarts the server with an empty store. */
  wipe(): Promise<void>;
}

/** Starts a nats-server with JetStream on a file store. */
export async function startNats({ dir, name = 'nats', binaries, config = '', signal }: NatsOptions): Promise<Nats> {
  const home = resolve(dir, name);
  const store = join(home, 'store');
  const configFile = join(home, 'nats.conf');
  const port = await freePort();
  await mkdir(home, { recursive: true });
  await writeFile(configFile, `server_name: ${JSON.stringify(name)}\n${config}\n`, { mode: 0o600 });

  const server = defineServer({
    name,
    command: (binaries ?? (await ensureServers())).natsServer,
    args: [`--config=${configFile}`, `--addr=${LOOPBACK}`, `--port=${port}`, '--jetstream', `--store_dir=${store}`],
    logFile: resolve(dir, 'logs', `${name}.log`),
    ready: () => greets(port),
  });
  await server.start(signal);

  return {
    url: `nats://${LOOPBACK}:${port}`,
    stop: () => server.stop(),
    start: () => server.start(),
    async wipe() {
      await server.stop();
      await rm(store, { recursive: true, force: true });
      await server.start();
    },
  };
}

/** The server greets clients only once JetStream has recovered its store. */
async function greets(port: number): Promise<boolean> {
  const socket = connect(port, LOOPBACK);
  try {
    const [greeting] = await once(socket, 'data', { signal: AbortSignal.timeout(2000) });
    return String(greeting).startsWith('INFO');
  } finally {
    socket.destroy();
  }
}
