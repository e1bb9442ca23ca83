import { Bus } from '@kascade/bus';
import type { KubeObject } from '@kascade/kube';
import { installDefinitions } from '@kascade/sandbox';
import type { Servers } from '../servers.ts';
import { Stage } from '../stage.ts';
import { Identities } from './identities.ts';
import type { Recording } from './recording.ts';
import { completeRecorded, createRecorded } from './restore-objects.ts';
import { restoreStreams } from './restore-streams.ts';

/** The recorded marks and configurations have these names in them. */
const AGENT = { KASCADE_AGENT: 'upgraded', KASCADE_AGENT_NAMESPACE: 'upgrade-agent' };

/** Puts both APIs and NATS into the recorded state, and returns a stage on which no service runs yet. */
export async function restore(servers: Servers, recording: Recording): Promise<Stage> {
  const stage = await Stage.open(servers, { env: AGENT, services: [] });
  const sides = ['source', 'service'] as const;
  await Promise.all(sides.map((side) => installDefinitions(stage[side].client, recording.definitions)));

  const pairs = [];
  for (const side of sides) {
    const cluster = stage[side];
    for (const recorded of recording[side]) {
      if (recorded.metadata.name === stage.agentNamespace) continue;
      pairs.push({ cluster, recorded, created: await createRecorded(cluster, recorded) });
    }
  }
  const identities = new Identities(recording, pairs);
  const restored = await Promise.all(
    pairs.map(async ({ cluster, recorded }) => {
      await completeRecorded(cluster, recorded, identities);
      return cluster.until(recorded);
    }),
  );

  const retarget = (text: string) => withResourceVersions(identities.translate(text), restored);
  const bus = await Bus.connect({ agent: stage.agent, natsUrl: servers.natsUrl });
  await restoreStreams(bus, recording.streams, retarget).finally(() => bus.close());
  return stage;
}

/** An event's JSON, in which whatever has the UID of one of these objects has its resourceVersion too. */
function withResourceVersions(text: string, objects: KubeObject[]): string {
  const versions = new Map(objects.map(({ metadata }) => [metadata.uid, metadata.resourceVersion]));
  return JSON.stringify(JSON.parse(text), (_key, value) =>
    versions.has(value?.uid) ? { ...value, resourceVersion: versions.get(value.uid) } : value,
  );
}
