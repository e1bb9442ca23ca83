import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

export interface Relay {
  url: string;
  close(): void;
}

/** Timers of one length fire in the order in which they were set, so the bytes keep theirs. */
function forward(from: Socket, to: Socket, delayMs: number): void {
  from.on('data', (bytes) => setTimeout(() => to.write(bytes), delayMs));
  from.on('close', () => setTimeout(() => to.end(), delayMs));
  from.on('error', () => to.destroy());
}

/** Stands for a long wire to a server: each round trip takes that much longer. TLS passes through it unread. */
export async function startRelay(serverUrl: string, roundTripMs: number): Promise<Relay> {
  const { hostname: host, port } = new URL(serverUrl);
  const clients = new Set<Socket>();
  const relay = createServer({ noDelay: true }, (client) => {
    const server = connect({ host, port: Number(port), noDelay: true });
    clients.add(client.on('close', () => clients.delete(client)));
    forward(client, server, roundTripMs / 2);
    forward(server, client, roundTripMs / 2);
  });
  await once(relay.listen(0, host), 'listening');
  return {
    url: `https://${host}:${(relay.address() as AddressInfo).port}`,
    close() {
      relay.close();
      for (const client of clients) client.destroy();
    },
  };
}
