import type { Connection } from '@kascade/operations';
import type { OperatorFlags } from './operator-flags.ts';
import { progress } from './output.ts';

/** Runs an operation with its progress on stderr. */
export async function withConnection<Result>(
  flags: OperatorFlags,
  operate: (connection: Connection) => Promise<Result>,
): Promise<Result> {
  const { connect } = await import('@kascade/operations');
  const meter = progress();
  return operate({ ...connect(flags), onProgress: meter.update }).finally(meter.done);
}
