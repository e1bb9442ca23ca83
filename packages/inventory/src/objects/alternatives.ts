import { groupOf, type KindRef } from '@kascade/api';
import { type Fields, isFields, type KubeObject } from '@kascade/kube';
import type { Content } from './content.ts';
import { ownedPaths } from './ownership.ts';
import { counterpartValue, type Path } from './paths.ts';
import { otherWritersOf } from './writers.ts';

/** Whether a map that has these fields may not have that one too. */
type Excludes = (map: Fields, field: string) => boolean;

const oneOf =
  (...choices: string[]): Excludes =>
  (map, field) =>
    choices.includes(field) && choices.some((it) => it in map);
const handler = oneOf('exec', 'httpGet', 'tcpSocket', 'grpc', 'sleep');
const onlyOne: Excludes = (map) => Object.keys(map).some((it) => it !== 'name');

const GROUPS = ['', 'apps', 'batch', 'policy', 'networking.k8s.io'];
/** By the name of the map, or of the list that it is in. A list that is owned whole needs no entry. */
const EXCLUSIONS = new Map<unknown, Excludes>(
  Object.entries({
    env: oneOf('value', 'valueFrom'),
    valueFrom: onlyOne,
    volumes: onlyOne,
    livenessProbe: handler,
    readinessProbe: handler,
    startupProbe: handler,
    postStart: handler,
    preStop: handler,
    spec: oneOf('minAvailable', 'maxUnavailable'),
    defaultBackend: oneOf('service', 'resource'),
    port: oneOf('name', 'number'),
  }),
);

/**
 * Fields that somebody put on a copy in place of one of the content's, where Kubernetes takes only one of the two: a
 * variable's `value` for its `valueFrom`. An apply would put the original beside them, and be refused.
 */
export function rivalAlternatives({ apiVersion }: KindRef, copy: KubeObject, content: Content): Path[] {
  if (!GROUPS.includes(groupOf(apiVersion))) return [];
  const isRival = (parent: Path, field: string) => {
    const excludes = EXCLUSIONS.get(parent.findLast((key) => typeof key === 'string'));
    const wanted = excludes && counterpartValue(copy, parent, content);
    return isFields(wanted) && !(field in wanted) && excludes?.(wanted, field);
  };
  return ownedPaths(copy, otherWritersOf(copy)).flatMap((path) => {
    const depth = path.findIndex((key, index) => isRival(path.slice(0, index), String(key)));
    return depth < 0 ? [] : [path.slice(0, depth + 1)];
  });
}
