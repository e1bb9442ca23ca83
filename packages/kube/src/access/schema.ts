import { z } from 'zod';

/** To client-go, a field that is null or empty is not there. Tools that write kubeconfigs leave many of both. */
const optional = <T extends z.ZodType>(schema: T) =>
  z.preprocess((value) => (value === null || value === '' ? undefined : value), schema.optional()).optional();

const text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
/** kubectl reads YAML 1.1, in which `yes` and `on` are true. */
const boolean = z.union([z.boolean(), z.stringbool()]);

export const Cluster = z.object({
  server: optional(text),
  'certificate-authority': optional(text),
  'certificate-authority-data': optional(text),
  'insecure-skip-tls-verify': optional(boolean),
  'tls-server-name': optional(text),
  'proxy-url': optional(text),
  'disable-compression': optional(boolean),
  extensions: optional(z.array(z.object({ name: optional(text), extension: z.unknown().optional() }))),
});
export type Cluster = z.infer<typeof Cluster>;

const Exec = z.object({
  command: text,
  args: optional(z.array(text)),
  env: optional(z.array(z.object({ name: text, value: optional(text) }))),
  apiVersion: optional(text),
  installHint: optional(text),
  provideClusterInfo: optional(boolean),
  interactiveMode: optional(z.enum(['Never', 'IfAvailable', 'Always'])),
});
export type Exec = z.infer<typeof Exec>;

const AuthProvider = z.object({ name: text, config: optional(z.record(z.string(), optional(text))) });
export type AuthProvider = z.infer<typeof AuthProvider>;

export const User = z.object({
  token: optional(text),
  tokenFile: optional(text),
  /** The JavaScript client's spelling. */
  'token-file': optional(text),
  username: optional(text),
  password: optional(text),
  'client-certificate': optional(text),
  'client-certificate-data': optional(text),
  'client-key': optional(text),
  'client-key-data': optional(text),
  as: optional(text),
  'as-uid': optional(text),
  'as-groups': optional(z.array(text)),
  'as-user-extra': optional(z.record(z.string(), z.array(text))),
  exec: optional(Exec),
  'auth-provider': optional(AuthProvider),
});
export type User = z.infer<typeof User>;

export const Context = z.object({ cluster: optional(text), user: optional(text) });

/** An entry is checked only when it is used, so a broken one does not keep the others from working. */
const entries = optional(z.array(z.looseObject({ name: optional(text) })));

export const Kubeconfig = z.object(
  {
    'current-context': optional(text),
    clusters: entries,
    users: entries,
    contexts: entries,
  },
  'it is no YAML or JSON object in UTF-8',
);
export type Kubeconfig = z.infer<typeof Kubeconfig>;
