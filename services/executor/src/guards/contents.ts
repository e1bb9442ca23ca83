import { formatPlace, groupOf, kindKey, markKeys, type ObjectRef, type Place } from '@kascade/api';
import { describeServiceObject, readRetainedKinds } from '@kascade/inventory';
import { type Client, hasCode, type ResourceType, servedTypes } from '@kascade/kube';
import { NAMESPACE } from '@kascade/rules';
import { type Execution, required, StepError } from '../execution.ts';

export interface Contained {
  /** For people. */
  name: string;
  retained: boolean;
}

/** Each kind that can be in a Namespace, or the one that a CRD defines. */
async function kindsIn(service: Client, container: ObjectRef, { name }: Place): Promise<ResourceType[]> {
  const { types, problems } = await servedTypes(service);
  const isNamespace = kindKey(container) === NAMESPACE;
  // What an aggregated API holds is not known while it does not answer. No CRD is served by one.
  if (isNamespace && problems[0]) throw new StepError('RequestFailed', { problem: problems[0] });
  const inside = types.filter(({ namespaced, plural, apiVersion, verbs }) => {
    const isInside = isNamespace ? namespaced : `${plural}.${groupOf(apiVersion)}` === name;
    return isInside && verbs.includes('list');
  });
  // The last entry for a key wins, and the preferred version comes first.
  return [...new Map(inside.toReversed().map((type) => [kindKey(type), type])).values()];
}

/**
 * Guarantee 8. The copies that a Namespace or a CRD holds right now: of any agent, and also of kinds that no set names any
 * more. A kind that the agent may not list is passed over, unless a set, even a deleted one, may have copies of it.
 */
export async function copiesIn({ service, agent, facts, verified }: Execution): Promise<Contained[]> {
  const { place } = required(facts.copy, 'copy');
  const namespace = kindKey(facts.object) === NAMESPACE ? place.name : undefined;
  const { sets, setless } = required(verified, 'configuration').catalog;
  const copied = new Set([
    ...sets.flatMap(({ copyKinds }) => copyKinds.map(({ copyAs }) => kindKey(copyAs))),
    ...sets.flatMap(({ status }) => status.retainedKinds ?? []),
  ]);
  let ofDeletedSets: Promise<string[]> | undefined;
  const mayHaveCopies = async (kind: string) => {
    ofDeletedSets ??= readRetainedKinds(service, setless.configuration.agentNamespace).catch((error) =>
      hasCode(error, 403) ? [] : Promise.reject(error),
    );
    return (await ofDeletedSets).includes(kind) || copied.has(kind);
  };
  const listIn = async (type: ResourceType) => {
    const objects = await service
      .list({ ...type, namespace }, { labelSelector: markKeys.setLabel, metadataOnly: true })
      .catch(async (error) =>
        hasCode(error, 403) && !(await mayHaveCopies(kindKey(type))) ? [] : Promise.reject(error),
      );
    return objects.flatMap((object): Contained[] => {
      const { copy, occupant } = describeServiceObject(agent, type, object);
      const { deletionTimestamp, labels = {} } = object.metadata;
      if (deletionTimestamp || !(copy ?? occupant.link)) return [];
      const name = `${type.kind} ${formatPlace((copy ?? occupant).place)}`;
      return [{ name, retained: labels[markKeys.stateLabel] === 'retained' }];
    });
  };
  return (await Promise.all((await kindsIn(service, facts.object, place)).map(listIn))).flat();
}
