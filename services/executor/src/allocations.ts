import type { Warning } from '@kascade/api';
import { dispensablePaths, FIRST_DYNAMIC_PORT, valueAt, withField } from '@kascade/inventory';
import { hasCode } from '@kascade/kube';
import type { Desired } from './manifest.ts';

/** The server's index of a port need not be the manifest's, so the value in its message tells which one it means. */
const refuses = (error: unknown, value: unknown) =>
  hasCode(error, 422) &&
  error.status?.details?.causes?.some(
    ({ field = '', message = '' }) => /^spec\.clusterIP|\.nodePort$/.test(field) && message.includes(String(value)),
  );

const notKept = (values: unknown[]): Warning => ({
  reason: 'AddressNotKept',
  message:
    `the service cluster refuses ${[...new Set(values)].join(', ')}, and has chosen its own for the copy. ` +
    `To insist on an address, write it in clusterIPs too; on a port, take one below ${FIRST_DYNAMIC_PORT}`,
});

/**
 * Sends a copy. A Service's address or port that is refused, and that the source's server may have allocated, is left
 * out, and the Event says so.
 */
export async function sendAllocating<Sent extends Desired, Reply>(
  desired: Sent,
  origin: Parameters<typeof dispensablePaths>[1],
  send: (desired: Sent) => Promise<Reply>,
  dropped: unknown[] = [],
): Promise<{ reply: Reply; event?: Warning }> {
  try {
    return { reply: await send(desired), event: dropped.length > 0 ? notKept(dropped) : undefined };
  } catch (error) {
    const { content, manifest } = desired;
    const path = dispensablePaths(content, origin).find((it) => refuses(error, valueAt(content, it)));
    if (!path) throw error;
    const less = { content: withField(content, path, undefined), manifest: withField(manifest, path, undefined) };
    return sendAllocating({ ...desired, ...less }, origin, send, [...dropped, valueAt(content, path)]);
  }
}
