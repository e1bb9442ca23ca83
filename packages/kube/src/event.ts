import type { Manifest } from './object.ts';

export interface EventFields {
  name: string;
  about: { apiVersion: string; kind: string; namespace?: string; name: string; uid: string };
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
  component: string;
}

/** An Event that happens now. One about a cluster-scoped object goes to the namespace `default`. */
export function eventManifest({ name, about, type, reason, message, component }: EventFields): Manifest {
  const now = new Date().toISOString();
  return {
    apiVersion: 'v1',
    kind: 'Event',
    metadata: { name, namespace: about.namespace || 'default' },
    involvedObject: about,
    type,
    reason,
    message: message.slice(0, 1024),
    source: { component },
    count: 1,
    firstTimestamp: now,
    lastTimestamp: now,
  };
}
