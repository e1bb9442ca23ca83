import { formatObject, formatPlace, type JournalEvent, objectOf } from '@kascade/api';
import { Bus, decodeEvent, type Range, Reader } from '@kascade/bus';
import type { AgentFlags, BusFlags } from '@kascade/runtime';
import { isSpellingOf } from '../names/spelling.ts';
import { configurationEntry, type Entry, observationOf } from './entry.ts';
import { isSelected, isWantedWorkspace, type Selection, type Wanted } from './selection.ts';

/** Connects for as long as `use` runs. */
export async function withReader<T>(flags: AgentFlags & BusFlags, use: (reader: Reader) => Promise<T>): Promise<T> {
  const bus = await Bus.connect(flags);
  try {
    return await use(new Reader(bus));
  } finally {
    await bus.close();
  }
}

const only = <T>(values: T[]): T | undefined => (new Set(values).size === 1 ? values[0] : undefined);

/** The narrowest subjects that hold the object's events. The journal itself says what its kind and workspace are. */
async function locate(reader: Reader, wanted: Wanted, follow?: boolean): Promise<Range['object']> {
  const { name } = wanted;
  const namesakes: JournalEvent[] = [];
  for (const namespace of wanted.namespace ? [wanted.namespace, ''] : [undefined]) {
    const events = await reader.namesakes({ namespace, name });
    namesakes.push(...events);
    const found = events.filter((it) => isSpellingOf(wanted.kind, objectOf(it)) && isWantedWorkspace(wanted, it));
    if (found.length === 0) continue;
    const objects = found.map(objectOf);
    return {
      name,
      namespace: only(objects.map((it) => it.namespace)),
      kind: only(objects.map((it) => it.kind)),
      workspace: only(objects.map((it) => it.workspace)),
    };
  }
  const place = { namespace: wanted.namespace, name };
  if (follow) return place;
  const others = [...new Set(namesakes.map((it) => formatObject(objectOf(it))))].slice(0, 5);
  const advice = others.length > 0 ? `it has ${others.join(', ')}` : 'check the name and -n, as they are on the source';
  throw new Error(
    `the journal has no ${wanted.kind} ${formatPlace({ name, namespace: wanted.namespace ?? '' })}: ${advice}`,
  );
}

/** The selected events on the bus, each after the configuration that it cites. */
export async function* readBus(reader: Reader, selection: Selection): AsyncGenerator<Entry> {
  const { object, since, until, follow } = selection;
  const range = { object: object && (await locate(reader, object, follow)), since, until, follow };
  const cited = new Set<string>();
  for await (const { stream, sequence, text } of reader.read(range)) {
    const where = `${stream} #${sequence}`;
    const { event, problem } = decodeEvent(text);
    if (!event) {
      yield { where, type: 'damage', problem };
      continue;
    }
    if (!isSelected(selection, event)) continue;
    const hash = observationOf(event)?.configuration;
    if (hash && !cited.has(hash)) {
      cited.add(hash);
      yield storedConfiguration(where, hash, await reader.configuration(hash));
    }
    yield { where, type: 'event', event };
  }
}

function storedConfiguration(where: string, hash: string, text = ''): Entry {
  try {
    return configurationEntry(where, hash, JSON.parse(text));
  } catch {
    return { where, type: 'damage', problem: `its configuration ${hash} is ${text ? 'not valid JSON' : 'missing'}` };
  }
}
