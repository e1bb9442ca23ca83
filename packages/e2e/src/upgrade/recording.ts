import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import type { KubeObject, Manifest } from '@kascade/kube';

export type RecordedObject = KubeObject & Manifest;

export interface RecordedStream {
  config: { name: string };
  /** `queued` counts the last messages of a consumer, which it had not acknowledged. */
  consumers: { config: { filter_subject: string }; queued: number }[];
  messages: { subject: string; text: string }[];
}

export interface RecordedCommand {
  args: string[];
  input?: string;
  code: number;
  json: unknown;
}

/** What commit 89757e5 stored. test/fixtures/release/README.md says what is in it. */
export interface Recording {
  definitions: Manifest[];
  source: RecordedObject[];
  service: RecordedObject[];
  streams: RecordedStream[];
  commands: RecordedCommand[];
  export: string;
}

const readText = (name: string): string =>
  gunzipSync(readFileSync(new URL(`../../test/fixtures/release/${name}.jsonl.gz`, import.meta.url))).toString();

const readLines = <Line>(name: string): Line[] =>
  readText(name)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

export const readRecording = (): Recording => ({
  definitions: readLines('definitions'),
  source: readLines('source'),
  service: readLines('service'),
  streams: readLines('streams'),
  commands: readLines('commands'),
  export: readText('export'),
});
