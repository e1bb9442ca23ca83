import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Bus } from '@kascade/bus';
import type { Stage } from '../stage.ts';
import { sum } from './usage.ts';

export interface JournalSize {
  /** Every file of the agent's streams. */
  files: number;
  /** What they would take if each stream's open block, which NATS does not compress, shrank as its others have. */
  closed: number;
}

const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

function measure(dir: string, rawBytes: number): JournalSize {
  const entries = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const files = sum(entries.map(({ parentPath, name }) => sizeOf(join(parentPath, name))));
  const blocks = entries
    .filter(({ name }) => name.endsWith('.blk'))
    .sort((a, b) => Number.parseInt(a.name, 10) - Number.parseInt(b.name, 10))
    .map(({ parentPath, name }) => sizeOf(join(parentPath, name)));
  const open = blocks.pop() ?? 0;
  const ratio = blocks.length > 0 ? sum(blocks) / (rawBytes - open) : 1;
  return { files, closed: files - open * (1 - ratio) };
}

/** In bytes, on the disk of the sandbox's NATS. */
export async function journalSize({ agent, servers }: Stage): Promise<JournalSize> {
  const { connection, manager } = await Bus.connect({ agent, natsUrl: servers.natsUrl });
  try {
    const streams = await manager.streams.list().next();
    const sizes = streams
      .filter(({ config }) => config.name.includes(agent))
      .map(({ config, state }) =>
        measure(join(servers.dir, 'nats/store/jetstream/$G/streams', config.name), state.bytes),
      );
    return { files: sum(sizes.map(({ files }) => files)), closed: sum(sizes.map(({ closed }) => closed)) };
  } finally {
    await connection.close();
  }
}
