import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface, type Interface } from 'node:readline';

const NOT_FOUND = 127;
const STOP_GRACE_MS = 3000;

/**
 * The kernel closes the shell's stdin when this process ends, however it ends. The subshell then kills the process
 * group, which holds only itself and the server.
 */
const TIED_TO_PARENT = `
  exec 3<&0
  (read -r _ <&3; kill -KILL 0) 2>/dev/null &
  umask 077
  exec nats-server "$@"
`;

export interface NatsServer {
  /** HOST:PORT */
  address: string;
  log: Interface;
  exited: Promise<unknown>;
  stop(): Promise<void>;
}

/** Starts the nats-server on PATH, with JetStream, on a free loopback port. It never outlives this process. */
export async function startNatsServer(configFile: string, storeDir: string): Promise<NatsServer> {
  const args = ['--config', configFile, '--addr', '127.0.0.1', '--port', '-1', '--jetstream', '--store_dir', storeDir];
  // Detached, so that Ctrl-C leaves it running while the services finish their work.
  const child = spawn('/bin/sh', ['-c', TIED_TO_PARENT, 'sh', ...args], {
    detached: true,
    // Go would let the heap double between collections.
    env: { GOGC: '25', ...process.env },
    stdio: ['pipe', 'ignore', 'pipe'],
  });
  const exited = once(child, 'close');
  const log = createInterface({ input: child.stderr });
  let lastLine = '';
  const listening = new Promise<string>((resolve) =>
    log.on('line', (line) => {
      lastLine = line;
      const address = /Listening for client connections on (\S+)/.exec(line)?.[1];
      if (address) resolve(address);
    }),
  );
  const address = await Promise.race([listening, exited.then(() => undefined)]);
  if (child.exitCode === NOT_FOUND) throw new Error('nats-server is not on PATH: install it, or pass --nats-url');
  if (!address) throw new Error(`nats-server did not start: ${lastLine}`);

  const stop = async () => {
    child.kill();
    setTimeout(() => child.kill('SIGKILL'), STOP_GRACE_MS).unref();
    await exited;
  };
  return { address, log, exited, stop };
}
