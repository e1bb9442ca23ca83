import { setFlagsFromString } from 'node:v8';

/**
 * V8 sizes its generations for the machine, and an api-syncagent's pod has little memory. This trades some CPU time for
 * it. Neither flag is a limit: the heap still grows with the objects. Whoever sizes the young generation keeps V8's ways.
 */
export function keepHeapSmall(): void {
  const given = [...process.execArgv, process.env.NODE_OPTIONS].join(' ');
  if (/semi[-_]space/.test(given)) return;
  // The young generation stays as large as it is now.
  setFlagsFromString('--semi-space-growth-factor=1');
  // The old one is collected when it has grown by this much, where V8 would wait for up to 300%.
  setFlagsFromString('--heap-growing-percent=30');
}
