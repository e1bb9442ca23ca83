import { copySetKind, finalizerOf, groupOf, kindKey, markKeys, SET_FINALIZER } from '@kascade/api';
import {
  Catalog,
  describeServiceObject,
  describeSource,
  holdEntries,
  Inventory,
  joinEntries,
  linkEntries,
  markEntries,
} from '@kascade/inventory';
import { decide } from '@kascade/rules';
import { LiveSnapshot } from '../src/index.ts';

const identity = { agent: 'east', agentNamespace: 'kascade-system' };
const type = (apiVersion: string, kind: string, namespaced = true) => ({
  ...{ apiVersion, kind, namespaced },
  ...{ plural: `${kind.toLowerCase()}s`, verbs: ['list', 'delete'] },
});
const types = [
  ...['Secret', 'ConfigMap', 'Pod'].map((kind) => type('v1', kind)),
  type('v1', 'Namespace', false),
  type('apps/v1', 'Deployment'),
  type('example.com/v1', 'Database'),
  type('apiextensions.k8s.io/v1', 'CustomResourceDefinition', false),
];
const typeOf = (kind: string) => types.find((it) => it.kind === kind);
export const kindOf = (kind: string) => ({ apiVersion: typeOf(kind).apiVersion, kind });

/** `Kind/name`, in the namespace `team`, or `Kind/name/namespace`. */
export function ref(text: string) {
  const [kind, name, namespace = 'team'] = text.split('/');
  return { ...kindOf(kind), workspace: '', namespace: typeOf(kind).namespaced ? namespace : '', name };
}

const plain = (value) => JSON.parse(JSON.stringify(value));
const idOf = ({ kind, namespace, name }) => `${kind}/${name}/${namespace}`;

/** One set, with a service cluster in memory and no agent: only what a test asks for is marked. */
export class World {
  readonly inventory = new Inventory(identity);
  readonly objects = new Map();
  readonly connection = { ...identity, service: this.#client() };
  readonly live = new LiveSnapshot(this.connection, this.inventory);
  #references: string[] = [];

  constructor(spec) {
    this.configure(spec);
    for (const { kind, sourcePaths } of this.inventory.snapshot.catalog.plans().values()) {
      const listed = { state: 'listed', plural: typeOf(kind.kind).plural };
      this.inventory.setServiceWatch(kind, listed);
      this.inventory.setSourceWatch(kind, '', listed);
      this.#references.push(...sourcePaths);
    }
  }

  configure(spec, status = {}) {
    const metadata = { name: 'set', uid: 'set', finalizers: [SET_FINALIZER] };
    this.inventory.configure(new Catalog(identity, [{ ...copySetKind, metadata, spec, status }], undefined));
  }

  /** Puts an object on the service cluster. */
  put(text: string, metadata = {}) {
    const object = ref(text);
    const { namespace, name } = object;
    const whole = plain({ metadata: { namespace, name, uid: idOf(object), resourceVersion: '1', ...metadata } });
    this.objects.set(idOf(object), { kind: object.kind, ...whole });
    this.inventory.putServiceObject(object, describeServiceObject(identity.agent, object, whole));
    return { ...kindOf(object.kind), name, uid: idOf(object) };
  }

  source(text: string, { spec, deleted, ...metadata } = {}) {
    const object = ref(text);
    const deletionTimestamp = deleted && new Date().toISOString();
    const own = { uid: `source ${text}`, resourceVersion: '1', finalizers: [finalizerOf(identity.agent)] };
    const source = plain({ metadata: { ...object, ...own, deletionTimestamp, ...metadata }, spec });
    this.inventory.putSource(object, '', object, describeSource(identity.agent, object, source, this.#references));
  }

  /** A source with its copy. Returns a reference to the copy as an owner. */
  pair(text: string, source = {}, marks = {}) {
    this.source(text, source);
    return this.mark(text, { set: 'set', policy: {}, ...marks });
  }

  mark(text: string, marks, hold?) {
    const entries = [linkEntries(identity.agent, ref(text), ref(text)), markEntries(marks), holdEntries(hold)];
    return this.put(text, joinEntries(...entries));
  }

  /** Writes the marks of the step that policy decides, which must be this one. */
  step(text: string, action: string) {
    const { facts, configuration } = this.inventory.snapshot.view(ref(text));
    const { step } = decide(facts, configuration);
    if (step.action !== action) throw new Error(`${text} gets ${step.action}: ${step.reason}`);
    this.mark(text, step.marks, step.hold);
  }

  annotation = (text: string, key: keyof typeof markKeys) =>
    this.objects.get(idOf(ref(text))).metadata.annotations[markKeys[key]];

  #client() {
    const groups = types.filter((it) => groupOf(it.apiVersion));
    return {
      request: async () => ({ groups: groups.map((it) => ({ versions: [{ groupVersion: it.apiVersion }] })) }),
      discover: async (apiVersion) => types.filter((it) => it.apiVersion === apiVersion),
      listPages: async (asked, _, take) =>
        take(
          [...this.objects.values()].filter(
            ({ kind, metadata }) =>
              kindKey(kindOf(kind)) === kindKey(asked) && ['', metadata.namespace].includes(asked.namespace),
          ),
        ),
      get: async (target) => this.objects.get(idOf(target)),
      patch: async (target, patch) => {
        const { metadata } = this.objects.get(idOf(target));
        const merged = (field) =>
          Object.fromEntries(Object.entries({ ...metadata[field], ...patch.metadata[field] }).filter(([, it]) => it));
        this.put(idOf(target), { ...metadata, labels: merged('labels'), annotations: merged('annotations') });
      },
    };
  }
}
