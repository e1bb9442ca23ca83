import { type Configuration, kindKey, type ObjectRef, objectKey, objectOf, type Result } from '@kascade/api';
import type { Reader } from '@kascade/bus';
import { readBus } from './bus-journal.ts';
import { describeEpisode } from './describe-episode.ts';
import { type Episode, stepOf } from './episodes.ts';
import { historyOf } from './history.ts';

/** An episode in words, or several in a row that went alike. */
export interface Pass {
  /** Of the first of them. */
  id: string;
  /** Of the last. */
  at: string;
  step: string;
  result: Result | 'unanswered';
  summary: string;
  times: number;
  details: { label: string; text: string }[];
}

const MAX_PASSES = 200;

/** One entry for each label. A row without a label continues the one before it. */
function detailsOf(episode: Episode, configuration: Configuration | undefined): Pass['details'] {
  const lines = new Map<string, string[]>();
  let current = '';
  for (const [label, text] of describeEpisode(episode, configuration, false)) {
    current = label || current;
    if (text) lines.set(current, [...(lines.get(current) ?? []), text]);
  }
  return [...lines].map(([label, texts]) => ({ label, text: texts.join('\n') }));
}

function passOf(episode: Episode, configuration: Configuration | undefined): Pass {
  const { id, observation, decision, outcome } = episode;
  const wentWrong = outcome?.result === 'refused' || outcome?.result === 'failed';
  return {
    id,
    at: observation?.at ?? outcome?.startedAt ?? '',
    step: stepOf(episode) ?? 'observed',
    result: outcome?.result ?? 'unanswered',
    summary: (wentWrong ? outcome.message : (decision?.plan.step.reason ?? outcome?.message)) ?? '',
    times: 1,
    details: detailsOf(episode, configuration),
  };
}

const areAlike = (a: Pass, b: Pass) => a.step === b.step && a.result === b.result && a.summary === b.summary;

/** The latest passes of one object, latest first. It may be gone from both APIs. */
export async function timelineOf(reader: Reader, object: ObjectRef): Promise<{ passes: Pass[]; warnings: string[] }> {
  const passes: Pass[] = [];
  const warnings: string[] = [];
  const namesakes = await reader.namesakes(object);
  if (!namesakes.some((event) => objectKey(objectOf(event)) === objectKey(object))) return { passes, warnings };

  const configurations = new Map<string, Configuration>();
  const entries = readBus(reader, { object: { ...object, kind: kindKey(object) } });
  const onDamage = ({ where, problem }: { where: string; problem: string }) => warnings.push(`${where}: ${problem}`);
  for await (const episode of historyOf(entries, { configurations, onDamage })) {
    const pass = passOf(episode, configurations.get(episode.observation?.configuration ?? ''));
    const [latest] = passes;
    if (latest && areAlike(latest, pass)) passes[0] = { ...pass, id: latest.id, times: latest.times + 1 };
    else if (passes.unshift(pass) > MAX_PASSES) passes.pop();
  }
  if (passes.length === MAX_PASSES) warnings.push(`These are the last ${MAX_PASSES} steps. kascade history has all.`);
  return { passes, warnings };
}
