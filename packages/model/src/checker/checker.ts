import { markKeys, sameJson } from '@kascade/api';
import type { Auditor } from '../agent/agent.ts';
import type { Sent } from '../agent/watcher.ts';
import type { Change } from '../world/cluster.ts';
import { FINALIZER, isTerminating, nameOf, type Stored } from '../world/kinds.ts';
import { annotationOf, isCopy, labelOf, type StoredSet, type World } from '../world/world.ts';
import { Budgets } from './budget.ts';
import { isInCycle, objectionToComingNow, objectionToGoingNow } from './order.ts';
import { objectionToDeletingNow, objectionToRecreating, objectionToRemoving } from './permission.ts';
import { areNeighbours, graceMsOf, protectionOf, revisionOf, scheduleOf, selectingSets, stateOf } from './terms.ts';
import { Uses } from './uses.ts';

export interface Finding {
  check: string;
  object: string;
  detail: string;
  /** How long the log was by then. */
  line: number;
}

/** Judges each write of the agent's against the clusters as they are at that moment. */
export class Checker implements Auditor {
  finding: Finding | undefined;
  deletions = 0;
  readonly uses: Uses;
  /** The UIDs of the sources and copies that a set let go of while they were served in no version, and so looked absent. */
  readonly abandoned = new Set<string>();
  readonly #budgets: Budgets;
  /** The UIDs of the copies that an operator has approved a step for. */
  readonly #approved = new Set<string>();
  /** Those of them that were in a cycle then. Approving another member too ends the cycle, and not the approval. */
  readonly #approvedInCycle = new Set<string>();

  constructor(
    private readonly world: World,
    /** The Decision that the agent is carrying out, if the write is the agent's. */
    private readonly current: () => Sent | undefined,
  ) {
    this.uses = new Uses(world);
    this.#budgets = new Budgets(world);
  }

  start(): void {
    this.world.service.listeners.add((change) => this.#onServiceChange(change));
    this.world.source.listeners.add((change) => this.#onSourceChange(change));
  }

  /** Only the first finding counts, since the others may follow from it. */
  report(check: string, object: string, detail: string | undefined): void {
    if (detail) this.finding ??= { check, object, detail, line: this.world.log.length };
  }

  tryingToDelete(copyUid: string): void {
    this.#budgets.noteTry(copyUid);
  }

  deletingCopy(copy: Stored, orphan: boolean): void {
    const { world } = this;
    const { decision, heardUpTo } = this.current() as Sent;
    const approved = this.#approved.has(copy.metadata.uid);
    const report = (check: string, detail: string | undefined) => this.report(check, nameOf(copy), detail);
    this.deletions++;
    if (decision.plan.step.action === 'update') report('wrong re-create', objectionToRecreating(world, copy, approved));
    else {
      report(
        'wrong DELETE',
        objectionToRemoving(world, copy, approved, this.#wasAsked(copy)) ??
          objectionToDeletingNow(world, copy, approved),
      );
      if (copy.kind === 'Secret') report('deleted in use', this.uses.needOf(copy));
      const mayGoFirst = this.#approvedInCycle.has(copy.metadata.uid) || (approved && isInCycle(world, copy));
      report('out of order', objectionToGoingNow(world, copy, mayGoFirst, heardUpTo));
    }
    report('budget exceeded', this.#budgets.spend(copy, decision.observation.set));
    report('lost protection', this.#protectedBelow(copy, orphan));
  }

  deletingSource(source: Stored): void {
    const { world } = this;
    const { heardUpTo } = this.current() as Sent;
    if (!labelOf(source, markKeys.returnedByLabel))
      this.report('wrong DELETE', nameOf(source), 'a tenant made this source');
    const primary = world.copies().find((copy) => {
      const asks = copy.spec?.connection === source.metadata.name && areNeighbours(copy, source);
      const own = world.source.at(copy);
      return asks && selectingSets(world, own).length > 0 && Math.max(revisionOf(copy), revisionOf(own)) <= heardUpTo;
    });
    this.report(
      'deleted in use',
      nameOf(source),
      primary && `it was sent back for ${nameOf(primary)}, which asks for it`,
    );
  }

  /** A container's approval asks for the strays in it, also if the container is then retained for another's sake. */
  #wasAsked(copy: Stored): boolean {
    const { heardUpTo } = this.current() as Sent;
    const containers = this.world.service.containersOf(copy);
    return containers.some((it) => it && this.#approved.has(it.metadata.uid) && revisionOf(it) > heardUpTo);
  }

  /** What the DELETE would take along, and must not. */
  #protectedBelow(copy: Stored, orphan: boolean): string | undefined {
    const { world } = this;
    const { heardUpTo } = this.current() as Sent;
    const dependents = orphan ? [] : world.service.dependentsOf(copy).filter((it) => revisionOf(it) <= heardUpTo);
    for (const below of [...world.service.contentsOf(copy), ...dependents].filter(isCopy)) {
      const protection = protectionOf(world, below);
      if (protection) return `it takes along ${nameOf(below)}, which is ${protection}`;
    }
    return undefined;
  }

  #onServiceChange({ before, after }: Change): void {
    if (before?.kind === 'CopySet') this.#onSetChange(before as StoredSet, after as StoredSet | undefined);
    if (!isCopy(after)) return;
    if (annotationOf(after, markKeys.approved) && !annotationOf(before, markKeys.approved)) {
      this.#approved.add(after.metadata.uid);
      if (isInCycle(this.world, after)) this.#approvedInCycle.add(after.metadata.uid);
      this.#budgets.noteApproval(after);
    }
    const sent = this.current();
    if (!sent) return;
    if (after.kind === 'Database' && !sameJson(before?.spec, after.spec)) this.uses.noteWritten(after);
    if (!before && after.kind === 'Secret') this.uses.noteCreated(after);
    if (!before && sent.decision.plan.step.action === 'create')
      this.report('out of order', nameOf(after), objectionToComingNow(this.world, after, sent.heardUpTo));
    if (before && scheduleOf(after) && !scheduleOf(before)) this.#onScheduled(before, after);
  }

  #onSetChange(before: StoredSet, after: StoredSet | undefined): void {
    const { source, service } = this.world;
    if (after) this.#budgets.noteSet(before, after);
    const hasDatabases = (set: StoredSet | undefined) => set?.status?.kinds?.some(({ kind }) => kind === 'Database');
    if (!hasDatabases(before) || hasDatabases(after)) return;
    for (const side of [source, service].filter((it) => it.versionsOf('Database').length === 0))
      for (const { metadata } of side.all('Database')) this.abandoned.add(metadata.uid);
  }

  #onScheduled(before: Stored, after: Stored): void {
    const { world } = this;
    const approved = this.#approved.has(after.metadata.uid);
    this.report('wrong schedule', nameOf(after), objectionToRemoving(world, before, approved, this.#wasAsked(after)));
    const deletedAt = Date.parse(world.source.at(after)?.metadata.deletionTimestamp ?? '');
    const isEarly = Date.parse(scheduleOf(after)?.at ?? '') < deletedAt + graceMsOf(world, after);
    if (isEarly) this.report('wrong schedule', nameOf(after), 'its grace period is cut short');
  }

  #onSourceChange({ before, after }: Change): void {
    if (after?.kind === 'Secret') this.uses.noteSource(after);
    if (before && !after) this.world.goneAt.set(nameOf(before), this.world.revision);
    const hasFinalizer = (source: Stored | undefined) => source?.metadata.finalizers?.includes(FINALIZER);
    if (!this.current() || !after || !isTerminating(after) || !hasFinalizer(before) || hasFinalizer(after)) return;
    const copy = this.world.copyOf(after);
    if (!copy || stateOf(copy)) return;
    // A kind that the provider has taken out of the service cluster and out of the set must strand no finalizer.
    const set = this.world.setOf(copy);
    const isNamed = set?.spec.resources.some(({ kind }) => kind === copy.kind) && !isTerminating(set);
    if (!isNamed && this.world.service.versionsOf(copy.kind).length === 0) this.abandoned.add(copy.metadata.uid);
    else this.report('early release', nameOf(after), 'its copy is still there, and not kept on purpose');
  }
}
