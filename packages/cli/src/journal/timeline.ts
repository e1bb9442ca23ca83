import type { Call, Configuration, Decision, Outcome, Settings } from '@kascade/api';
import { formatOrigin } from '@kascade/rules';
import { colour } from '../output.ts';
import { counted, nameOf, oneLine } from '../wording.ts';
import { effectOf, effectOfWay, fallbackTaken } from './effect.ts';
import { type Episode, stepOf } from './episodes.ts';
import { describeFacts } from './seen.ts';

type Row = [label: string, text: string | undefined];

const duration = (ms: number) => (Math.abs(ms) < 10_000 ? `${ms} ms` : `${Math.round(ms / 1000)} s`);
const between = (from: string, to: string) => duration(Date.parse(to) - Date.parse(from));
const startOf = ({ observation, outcome }: Episode) => observation?.at ?? outcome?.startedAt;

const paints = { done: 'green', held: 'yellow', refused: 'red', failed: 'red', stale: 'dim', nothing: 'dim' } as const;

/** The step, or for an update the way that it ended up taking. */
function courseOf({ plan: { step } }: Decision, outcome: Outcome | undefined) {
  return step.action === 'update' ? step[fallbackTaken(outcome?.calls ?? []) ?? 'first'] : step;
}

/** The settings that had a say in the step. */
function settingsOf(decision: Decision, outcome: Outcome | undefined): string {
  const { step, settings } = decision.plan;
  const course = courseOf(decision, outcome);
  const held = 'hold' in course ? course.hold.step : undefined;
  const names: (keyof Settings)[] = [];
  if (step.action === 'adopt' || held === 'adopt') names.push('Adopt');
  else if (step.action === 'update' || held === 'replace' || held === 'recreate') names.push('Replace', 'Force');
  else if (step.action === 'delete' || step.action === 'keep' || held) names.push('Prune');
  if (names.includes('Prune') || 'deletion' in course || held === 'recreate') names.push('Delete', 'Propagation');
  return names.map((name) => `${name}=${settings[name].value} (${formatOrigin(settings[name])})`).join(', ');
}

function permitsOf(decision: Decision, outcome: Outcome | undefined, configuration?: Configuration): Row[] {
  const { request, source } = decision.observation.facts;
  const course = courseOf(decision, outcome);
  const deletion = 'deletion' in course ? course.deletion : undefined;
  const approval = 'approval' in course ? course.approval : deletion?.approval;
  const asked = (requests: object = {}) =>
    Object.entries(requests)
      .flatMap(([name, value]) => (value === true ? name : []))
      .join(', ');
  const { prune, replace, force } = configuration?.set?.spec.autoSync ?? {};
  const way = 'way' in course ? course.way : undefined;
  const standing = asked({
    // Deleting the source is a request of its own.
    prune: decision.plan.step.action === 'delete' && source !== undefined && !source.deletedAt && prune,
    replace: (way === 'put' || way === 'recreate') && replace,
    force: way === 'recreate' && force,
  });
  const budget = deletion?.budget === 'approved' ? ', past the deletion budget' : '';
  return [
    ['request', request && `SyncRequest ${request.name} (${asked(request) || 'a plain sync'})`],
    ['request', standing && `the set's autoSync (${standing})`],
    ['approval', approval && `an operator approved the hold ${approval}${budget}`],
    ['hold', 'hold' in course ? `${course.hold.id}: ${course.hold.reason}` : undefined],
  ];
}

function decided({ plan: { step, syncStatus } }: Decision, outcome: Outcome | undefined): string {
  const fallback = fallbackTaken(outcome?.calls ?? []);
  const change = fallback === 'ifImmutable' ? 'refused as immutable' : 'refused';
  const then = step.action === 'update' && fallback ? `, and when ${change}, ${effectOfWay(step[fallback]).text}` : '';
  const what = step.action === 'mark' ? "update the copy's marks" : effectOf(step).text;
  return `${what}${then}${syncStatus ? ', and send the status back' : ''}: ${step.reason}`;
}

const drawCall = ({ side, method, resource, dryRun, code, ms }: Call) =>
  `${side.padEnd(7)} ${method} ${resource}${dryRun ? ' (dry run)' : ''}: ${code || 'no answer'} in ${duration(ms)}`;

function took({ observation, decision, outcome }: Episode): string | undefined {
  if (!outcome) return undefined;
  const working = `${between(outcome.startedAt, outcome.at)} to carry out`;
  if (!observation || !decision) return working;
  const parts = `${between(observation.at, decision.at)} to decide, ${between(decision.at, outcome.startedAt)} queued`;
  return `${between(observation.at, outcome.at)}: ${parts}, ${working}`;
}

/** Reads that went well are left out unless `verbose`: writes and refusals are the story. */
function rowsOf(episode: Episode, configuration: Configuration | undefined, verbose: boolean): Row[] {
  const { observation, decision, outcome } = episode;
  const telling = ({ method, resource, code }: Call) =>
    verbose || code === 0 || (method === 'GET' ? code >= 400 && code !== 404 : !resource.endsWith('events'));
  const missing = decision ? 'no Outcome is recorded: the executor' : 'no Decision is recorded: policy';
  return [
    ['seen', observation && describeFacts(observation.facts)],
    ['decided', decision && decided(decision, outcome)],
    ['settings', decision && settingsOf(decision, outcome)],
    ...(decision ? permitsOf(decision, outcome, configuration) : []),
    ...(decision?.plan.warnings ?? []).map(({ message }): Row => ['warning', message]),
    ...(outcome?.calls ?? []).filter(telling).map((call, index): Row => [index === 0 ? 'calls' : '', drawCall(call)]),
    [
      'result',
      outcome
        ? outcome.result === 'nothing' && decision
          ? undefined
          : outcome.message
        : `${missing} had not answered`,
    ],
    ['took', took(episode)],
  ];
}

/** Draws episodes in turn. It says when a set was changed, and folds a step that is tried again with the same result. */
export class Timeline {
  readonly configurations = new Map<string, Configuration>();
  /** By set: the configuration that the latest Observation cited. */
  readonly #cited = new Map<string | undefined, { at: string; digest: string }>();
  #last: { gist: string; repeats: number; at?: string } | undefined;

  constructor(private readonly options: { verbose?: boolean; follow?: boolean }) {}

  draw(episode: Episode): string {
    const { id, observation, outcome } = episode;
    const { verbose = false, follow } = this.options;
    const about = outcome ?? observation?.facts;
    const name = about ? nameOf(about) : '';
    const rows = rowsOf(episode, this.configurations.get(observation?.configuration ?? ''), verbose);

    const gist = JSON.stringify([name, observation?.configuration, rows.slice(0, 2), outcome?.message]);
    if (this.#last?.gist === gist && outcome?.next !== 'settled' && !verbose && !follow) {
      this.#last = { gist, repeats: this.#last.repeats + 1, at: startOf(episode) };
      return '';
    }
    const before = this.finish() + this.#changeOfSet(episode);
    this.#last = { gist, repeats: 0 };

    const set = (outcome ?? observation)?.set;
    const result = outcome ? colour[paints[outcome.result]](outcome.result) : colour.red('unanswered');
    const notes = [set && `set ${set}`, observation?.attempt && `attempt ${observation.attempt + 1}`, `id ${id}`];
    const step = colour.bold(oneLine(stepOf(episode) ?? 'observed'));
    const head = `${startOf(episode)}  ${name}  ${step}: ${result}  ${colour.dim(oneLine(`(${notes.filter(Boolean).join(', ')})`))}`;
    const body = rows.flatMap(([label, text]) => (text ? `  ${colour.dim(label.padEnd(9))} ${oneLine(text)}` : []));
    return `${before}${[head, ...body].join('\n')}\n\n`;
  }

  /** What is still to be said of the last episode. */
  finish(): string {
    const { repeats, at } = this.#last ?? {};
    return repeats ? `  ... and ${counted(repeats, 'more time')} with the same result, last at ${at}\n\n` : '';
  }

  #changeOfSet({ observation }: Episode): string {
    if (!observation) return '';
    const cited = this.#cited.get(observation.set);
    // A slow pass can end after one that saw the edit. The set was not changed back.
    if (cited && observation.at < cited.at) return '';
    const before = this.configurations.get(cited?.digest ?? '');
    const now = this.configurations.get(observation.configuration);
    this.#cited.set(observation.set, { at: observation.at, digest: observation.configuration });
    if (!before || !now || before === now) return '';
    const flat = ({ set, defaults }: Configuration): Record<string, unknown> => ({
      ...set?.spec,
      deleting: set?.deleting,
      'kascade-defaults': defaults,
    });
    const [old, current] = [flat(before), flat(now)];
    const changes = Object.keys({ ...old, ...current }).flatMap((key) => {
      const [from, to] = [old[key], current[key]].map((value) => JSON.stringify(value) ?? 'unset');
      return from === to ? [] : `  ${oneLine(`${key}: ${to} (was ${from})`)}\n`;
    });
    const title = colour.cyan(`The configuration${now.set ? ` of the set ${oneLine(now.set.name)}` : ''} has changed`);
    return `${title}\n${changes.join('')}\n`;
  }
}
