import { fold, groupOf, kindKey, type ObjectRef } from '@kascade/api';
import type { Subject } from '../case.ts';
import { isContainer } from '../graph/containers.ts';
import { policyOf } from '../selection.ts';

/** Lower ranks are created first and deleted last. Each is a wave, and a phase within it that goes by kind. */
export interface Rank {
  creation: number;
  deletion: number;
}

const phases = { setting: 0, workload: 1, custom: 2, webhook: 3 };
const PHASES = 4;
const MAX_WAVE = 1e9;
const PRUNE_LAST = -3 * MAX_WAVE;
/** What holds other objects cannot come after them, whatever its wave. */
const CONTAINER = -5 * MAX_WAVE * PHASES;

const settingKinds = new Set([
  'ServiceAccount',
  'ConfigMap',
  'Secret',
  'LimitRange',
  'ResourceQuota',
  'PersistentVolume',
  'PersistentVolumeClaim',
  'Service',
  'NetworkPolicy.networking.k8s.io',
  'IngressClass.networking.k8s.io',
]);
const settingGroups = ['rbac.authorization', 'storage', 'scheduling', 'node', 'flowcontrol.apiserver'];
const webhookGroups = ['admissionregistration', 'apiregistration'];
const otherBuiltInGroups = ['networking', 'discovery', 'coordination', 'certificates', 'events', 'resource'];

function phaseOf(object: ObjectRef): number {
  const group = groupOf(object.apiVersion);
  const isAmong = (groups: string[]) => groups.some((it) => group === `${it}.k8s.io`);
  if (settingKinds.has(kindKey(object)) || isAmong(settingGroups)) return phases.setting;
  if (isAmong(webhookGroups)) return phases.webhook;
  return !group.includes('.') || isAmong(otherBuiltInGroups) ? phases.workload : phases.custom;
}

/** Undefined if the text is no whole number, or out of range. */
export function parseWave(text: string): number | undefined {
  const wave = /^[+-]?\d+$/.test(text.trim()) ? Number(text) : Number.NaN;
  return Math.abs(wave) <= MAX_WAVE ? wave : undefined;
}

export const prunesLast = (subject: Subject): boolean =>
  fold(policyOf(subject)?.argoSyncOptions ?? '')
    .split(',')
    .includes('prunelast=true');

/**
 * `needed` are the ranks of what the object depends on or uses. It ranks no lower than those, so that waves and kinds
 * never contradict such an edge.
 */
export function rankOf(subject: Subject, needed: Rank[]): Rank {
  if (isContainer(subject.object)) return { creation: CONTAINER, deletion: CONTAINER };
  const phase = phaseOf(subject.object);
  const wave = parseWave((subject.source ?? subject.copy)?.order?.wave ?? '0') ?? 0;
  const atLeast = (own: number, ranks: number[]) =>
    ranks.reduce(
      (rank, other) => Math.max(rank, other, Math.floor(other / PHASES) * PHASES + phase),
      own * PHASES + phase,
    );
  return {
    creation: atLeast(
      wave,
      needed.map(({ creation }) => creation),
    ),
    deletion: atLeast(
      prunesLast(subject) ? wave + PRUNE_LAST : wave,
      needed.map(({ deletion }) => deletion),
    ),
  };
}
