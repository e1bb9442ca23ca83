import type { Call, Configuration, Decision, Outcome, Settings } from '@kascade/api';
import { formatOrigin } from '@kascade/rules';
import { effectOf, effectOfWay, fallbackTaken } from './effect.ts';
import type { Episode } from './episodes.ts';
import { describeFacts } from './seen.ts';

type Row = [label: string, text: string | undefined];

const duration = (ms: number) => (Math.abs(ms) < 10_000 ? `${ms} ms` : `${Math.round(ms / 1000)} s`);
const between = (from: string, to: string) => duration(Date.parse(to) - Date.parse(from));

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
  else if (['delete', 'keep', 'schedule'].includes(step.action) || held) names.push('Prune', 'GracePeriod');
  if (names.includes('Prune') || 'deletion' in course || held === 'recreate') names.push('Delete', 'Propagation');
  return names
    .flatMap((name) => (settings[name] ? `${name}=${settings[name].value} (${formatOrigin(settings[name])})` : []))
    .join(', ');
}

function permitsOf(decision: Decision, outcome: Outcome | undefined, configuration?: Configuration): Row[] {
  const { request, source } = decision.observation.facts;
  const course = courseOf(decision, outcome);
  const deletion = 'deletion' in course ? course.deletion : undefined;
  const approval =
    'approval' in course
      ? course.approval
      : (deletion ?? ('marks' in course ? course.marks?.schedule : undefined))?.approval;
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

/** An episode in words. Reads that went well are left out unless `verbose`: writes and refusals are the story. */
export function describeEpisode(episode: Episode, configuration: Configuration | undefined, verbose: boolean): Row[] {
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
