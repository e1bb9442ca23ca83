const FATAL_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const actions = new Set<() => void>();

/**
 * Runs a synchronous action when this process exits or dies of a signal, the latest action first.
 * Returns the function that cancels it. A program that handles a signal itself keeps its graceful stop.
 */
export function atExit(action: () => void): () => void {
  if (actions.size === 0) listen();
  actions.add(action);
  return () => {
    if (actions.delete(action) && actions.size === 0) stopListening();
  };
}

function listen(): void {
  process.on('exit', runActions);
  // First in line, so that the program's `once` listeners still count in `onSignal`.
  for (const signal of FATAL_SIGNALS) process.prependListener(signal, onSignal);
}

function stopListening(): void {
  process.off('exit', runActions);
  for (const signal of FATAL_SIGNALS) process.off(signal, onSignal);
}

function onSignal(signal: NodeJS.Signals): void {
  if (process.listenerCount(signal) > 1) return;
  runActions();
  stopListening();
  process.kill(process.pid, signal);
}

function runActions(): void {
  for (const action of [...actions].reverse()) action();
  actions.clear();
}
