import { saveTimeline } from './timeline-file.js';

/** A cluster's story, which is worth keeping if the test that it belongs to fails. */
export interface Evidence {
  html(): string;
  /** What its processes printed. */
  output?(): string;
  /** The test's own, where the runner gives it one. It tells concurrent tests apart. */
  readonly signal?: AbortSignal | undefined;
  /** Of the error that it explains, where there is one already. */
  readonly message?: string;
  /** True once it has nothing to tell. */
  readonly isWithdrawn?: boolean;
  /** Set for a cluster, which may serve several tests. */
  isRunning?(): boolean;
  /** Stops a cluster whose test the runner has given up, and says what everyone was doing. */
  cutShort?(): string | undefined;
}

/** True if a test has taken it. */
export type Collector = (evidence: Evidence) => boolean;

let collector: Collector | undefined;

/** For a runner's adapter, which alone knows which test is running and how it ends. */
export function collectEvidence(collect: Collector): void {
  collector = collect;
}

export function offerEvidence(evidence: Evidence): boolean {
  return collector?.(evidence) ?? false;
}

/** For a failure that no adapter will hear of. */
export function saveEvidence(title: string, { html }: Evidence, error: unknown): void {
  const note = saveTimeline(title, html);
  if (note && !addToError(error, note)) console.error(note);
}

/** Whether a message shows what processes printed, as those of matchers and waits do. */
export function showsOutput(message: unknown): boolean {
  return /^\s*Output of .*:$/m.test(String(message));
}

export function addOutput(error: unknown, output: string): void {
  if (output !== '' && !showsOutput(Object(error).message)) addToError(error, output);
}

/** Some runners print the message and others the stack, so both get it. False if `error` cannot take it. */
export function addToError(error: unknown, note: string): boolean {
  const { message, stack }: Partial<Error> = Object(error);
  if (typeof message !== 'string') return false;
  const longer = `${message}\n\n${note}`;
  if (!Reflect.set(Object(error), 'message', longer)) return false;
  if (typeof stack === 'string') {
    const found = message === '' ? -1 : stack.indexOf(message);
    const end = found >= 0 ? found + message.length : stack.search(/\n\s+at |$/);
    Reflect.set(Object(error), 'stack', `${stack.slice(0, end)}\n\n${note}${stack.slice(end)}`);
  }
  return true;
}
