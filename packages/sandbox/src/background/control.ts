import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { atExit } from '../at-exit.ts';

/** A supervisor is known by its socket, never by a pid: only a live one answers there, and it ends its own children. */
const SOCKET = 'supervisor.sock';

type Order = 'describe' | 'stop';

/** A socket's path may have only about 100 bytes, so it is opened from within its directory. */
function within<Opened>(dir: string, open: () => Opened): Opened {
  const before = process.cwd();
  process.chdir(dir);
  try {
    return open();
  } finally {
    process.chdir(before);
  }
}

/** The answer of the directory's supervisor, or undefined if it has none. */
export async function askSupervisor(dir: string, order: Order): Promise<string | undefined> {
  if (!existsSync(join(dir, SOCKET))) return undefined;
  const socket = within(dir, () => connect(SOCKET));
  try {
    return await text(socket.end(order));
  } catch (error) {
    if (['ENOENT', 'ECONNREFUSED'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

/** Makes this process the directory's supervisor until it exits. Returns false if there is one already. */
export async function takeOrders(dir: string, answer: (order: string) => Promise<string>): Promise<boolean> {
  const remove = () => rmSync(join(dir, SOCKET), { force: true });
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    socket.on('error', () => {}); // The asker has gone.
    socket.once('data', async (order) => socket.end(await answer(String(order))));
  });
  for (;;) {
    try {
      await once(
        within(dir, () => server.listen(SOCKET)),
        'listening',
      );
      atExit(remove);
      return true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
      if (await askSupervisor(dir, 'describe')) return false;
      remove();
    }
  }
}
