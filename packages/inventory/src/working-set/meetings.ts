import { formatObject, markKeys, ReturnMarks, type Use } from '@kascade/api';
import type { KubeObject } from '@kascade/kube';
import {
  areStrangers,
  givesTenantsOwnNamespaces,
  isContainer,
  isOrdered,
  isTenantsPlace,
  NAMESPACE,
  relatedKindOf,
} from '@kascade/rules';
import type { SetEntry } from '../catalog.ts';
import type { ServiceObject } from '../objects/describe-copy.ts';
import { readMark } from '../objects/marks.ts';
import { refOf, type State, type Store, type WatchState } from '../store/state.ts';
import type { Name } from './sieve.ts';

const relationsOf = ({ spec }: SetEntry) => spec.resources.flatMap(({ related = [] }) => related);

const isClusterScoped = (watch: WatchState) => watch.state === 'listed' && watch.namespaced === false;

function isClusterScopedAnywhere({ stores }: State, kind: string): boolean {
  const { sourceWatches, counterparts } = stores.get(kind) ?? {};
  const onService = [...(counterparts?.values() ?? [])].map(({ watch }) => watch);
  return [...(sourceWatches?.values() ?? []), ...onService].some(isClusterScoped);
}

function meetingIn(state: State, set: SetEntry): string | undefined {
  const container = set.spec.resources.find(isContainer);
  if (container) return `copies the kind ${container.kind}`;
  const wide = relationsOf(set).find((it) => it.namespace || isClusterScopedAnywhere(state, relatedKindOf(it)));
  if (wide) return `looks for ${wide.name} outside its primary's namespace`;
  if (state.workspaces || !isOrdered(set.configuration)) return undefined;
  // As a resource or a related object, a Namespace is dealt with above. A set also names it to read its labels.
  const shared = [...set.kinds.keys()].find((kind) => kind !== NAMESPACE && isClusterScopedAnywhere(state, kind));
  return shared && `orders the cluster-scoped kind ${shared} among every namespace's objects`;
}

/**
 * Whether the facts of one tenant's object may rest on another tenant's objects, beyond what is in its copy's way or
 * owned by that. Copies outlast the settings that they were made under, so they have a say too, until a restart.
 */
export class Meetings {
  /** An object that reaches into another tenant. */
  #reaching: string | undefined;
  /** A copy in a namespace that may have other tenants' too. */
  #sharing: string | undefined;

  /** `onNews` is called when an object may have changed the {@link reason}. */
  constructor(
    private readonly state: State,
    private readonly onNews: () => void,
  ) {}

  /** For people. Undefined while tenants are apart. */
  reason(): string | undefined {
    const { catalog, workspaces } = this.state;
    for (const set of catalog.sets) {
      const meeting = meetingIn(this.state, set);
      if (meeting) return `the set ${set.name} ${meeting}`;
    }
    if (this.#reaching) return this.#reaching;
    if (catalog.sets.every((set) => relationsOf(set).length === 0)) return undefined;
    const specs = catalog.sets.map(({ spec }) => spec);
    if (givesTenantsOwnNamespaces(specs, workspaces !== undefined)) return this.#sharing;
    return 'a set has related objects, and the naming lets tenants share a namespace on the service cluster';
  }

  noteSource(store: Store, name: Name, { metadata: { labels, annotations } }: KubeObject): void {
    // Any tenant can write this mark. On kcp it counts only in its own workspace, so it reaches no other.
    if (this.#reaching || name.workspace || labels?.[markKeys.returnedByLabel] !== this.state.identity.agent) return;
    const { primary, apart } = readMark(ReturnMarks, annotations?.[markKeys.returnedFor]) ?? {};
    if (!apart || !primary || primary.workspace || !areStrangers(primary, name)) return;
    this.#reaching = `${formatObject(refOf(store, name))} was sent back for a primary in another namespace`;
    this.onNews();
  }

  noteServiceObject(store: Store, { copy, of }: ServiceObject): void {
    if (!copy || this.#reaching) return;
    const { place, marks } = copy;
    const object = refOf(store, of);
    const reachesOut = ({ namespace = of.namespace, to }: Use) =>
      areStrangers(of, { ...of, namespace }) || !namespace || (to !== undefined && to.namespace !== place.namespace);
    const hasRelations = marks.uses !== undefined || marks.related;
    const isShared = (hasRelations || (!this.#sharing && place.namespace !== '')) && !isTenantsPlace(object, place);
    const about = () => `the copy of ${formatObject(object)}`;

    if (isContainer(object)) this.#reaching = `${about()} may hold those of any tenant`;
    else if (marks.uses?.some(reachesOut)) this.#reaching = `${about()} uses an object outside its namespace`;
    else if (isShared) this.#sharing ??= `${about()} is not in a namespace of its tenant's own`;
    else return;
    if (hasRelations) this.#reaching ??= this.#sharing;
    this.onNews();
  }
}
