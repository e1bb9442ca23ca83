import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import getPort from 'get-port';

export const LOOPBACK = '127.0.0.1';

// Below the ephemeral range, so that no outgoing connection takes a port while its server restarts.
const FIRST_PORT = 12_000;
const LAST_PORT = 29_999;
const ATTEMPTS = 200;

/**
 * A free loopback TCP port, which no other call gets, in any process, for as long as this process lives.
 * The reservation is the UDP port of the same number: it leaves TCP free, and the kernel releases it.
 * It is `preferred` if that is free.
 */
export async function freePort(preferred?: number): Promise<number> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const port = (attempt === 0 && preferred) || randomInt(FIRST_PORT, LAST_PORT + 1);
    const reservation = createSocket('udp4').bind({ address: LOOPBACK, port, exclusive: true });
    const reserved = await once(reservation, 'listening').catch(() => false);
    if (reserved && (await getPort({ host: LOOPBACK, port })) === port) {
      reservation.unref();
      return port;
    }
    reservation.close();
  }
  throw new Error(`Found no free port on ${LOOPBACK} between ${FIRST_PORT} and ${LAST_PORT}`);
}
