import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Relay {
  url: string;
  /** Keeps back every byte, in both directions, for that long. */
  stall(ms: number): Promise<void>;
  close(): void;
}

/** A TCP relay in front of a NATS server on loopback, to delay one client's messages. */
export async function startRelay(natsUrl: string): Promise<Relay> {
  const { hostname: host, port } = new URL(natsUrl);
  const sockets = new Set<Socket>();
  let stalled: Promise<unknown> = Promise.resolve();

  const carry = async (from: Socket, to: Socket) => {
    sockets.add(from.setNoDelay().on('error', () => {}));
    try {
      for await (const chunk of from) {
        await stalled;
        to.write(chunk);
      }
    } finally {
      sockets.delete(from);
      to.end();
    }
  };
  const server = createServer((client) => {
    const upstream = connect(Number(port), host);
    void Promise.allSettled([carry(client, upstream), carry(upstream, client)]);
  });
  await once(server.listen(0, host), 'listening');

  return {
    url: `nats://${host}:${(server.address() as AddressInfo).port}`,
    async stall(ms) {
      stalled = sleep(ms);
      await stalled;
    },
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
