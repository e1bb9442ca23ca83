import { drainFigures, races } from './drain.ts';
import type { Measure } from './figure.ts';
import { withSite } from './site.ts';
import { duel, duelFigures } from './syncagent.ts';

/** The drains on real kcp, and with SYNCAGENT_BIN a comparison with api-syncagent in the same workspaces. */
export const kcp: Measure = {
  sample: ({ runs, size, onSample }) =>
    withSite({ tenants: size(100), kcp: true }, async (site) => {
      await races(site, size(1000), runs, onSample);
      const peerBinary = process.env.SYNCAGENT_BIN;
      if (peerBinary) await duel(site, peerBinary, size(1000), onSample);
      else console.error('kcp: SYNCAGENT_BIN is not set, so the comparison with api-syncagent is left out');
    }),
  figures: (median) => [
    ...drainFigures(median, ' from kcp', 1.5),
    ...(process.env.SYNCAGENT_BIN ? duelFigures(median) : []),
  ],
};
