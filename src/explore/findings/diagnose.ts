import type { Stall } from '../../api/handles/quiescence/liveness.js';
import { listOf, printable } from '../../history/words.js';
import type { Run, RunFailure } from '../run.js';
import { compareEffects, endOfLostWork } from './changed-steps.js';
import { patternOf } from './pattern-of.js';
import type { Pattern } from './patterns.js';

const STALL_PATTERNS: Record<Stall['kind'], Pattern> = {
  unstarted: 'start-failed',
  stopped: 'consumer-stopped',
  hung: 'hung',
  paused: 'paused',
  retrying: 'stuck',
};

/** With these the rest of a record's work is left undone, and may be missed in any of the places that it writes to. */
const LOSES_WORK: readonly Pattern[] = ['committed-early', 'marked-early', 'swallowed', 'shutdown'];

export interface Diagnosis {
  /** What went wrong. The faults follow it, after "if". */
  readonly symptom: string;
  readonly pattern: Pattern | undefined;
  /** Set where the app's own code has no part in it. */
  readonly isInLibrary?: boolean;
  /** The same for failures with one cause. It holds nothing that changes as the app's lines move. */
  readonly cause: readonly string[];
}

/** `undisturbed` shows which effects a run should have. */
export function diagnose(run: Run, failure: RunFailure, undisturbed: Run | undefined): Diagnosis {
  const { evidence } = run;
  const { stall, looping, mismatch } = failure;
  const { fault, point } = evidence.struck.at(-1) ?? {};
  const input = fault?.kind === 'duplicate' || fault?.kind === 'poison' ? fault.kind : undefined;
  if (looping !== undefined) {
    return { symptom: `${printable(looping)} keeps crashing`, pattern: input, cause: [input ?? 'crash-loop'] };
  }
  if (stall && (!mismatch || mismatch.lost.length > 0)) {
    // A handler that keeps calling and heartbeating looks, to the broker, like a pause.
    const known = stall.kind === 'paused' && evidence.keepsCalling ? 'hung' : STALL_PATTERNS[stall.kind];
    // A client with threads of its own leaves its group when the app hangs, so that says nothing against the client.
    const pattern = input ?? (known === 'consumer-stopped' && point?.carried ? 'not-polling' : known);
    const isInLibrary = pattern === 'consumer-stopped' && fault?.kind !== 'stop' && point?.step.type !== 'call';
    const symptom = `${printable(stall.process)} stalls for good (it ${stall.description})`;
    return { symptom, pattern, isInLibrary, cause: [pattern] };
  }
  if (mismatch?.symptom && mismatch.lacksExpiry)
    return { symptom: mismatch.symptom, pattern: 'no-expiry', cause: ['no-expiry', mismatch.sink] };

  const { missing, extra } = compareEffects(undisturbed?.evidence.effects ?? [], evidence.effects);
  const claim = mismatch?.claim ?? claimOf(failure.error);
  // Where a value has changed, only the steps can tell why.
  const known = mismatch?.symptom && mismatch.lost.length + mismatch.repeated.length === 0 ? undefined : mismatch;
  const isLoss = known ? known.lost.length > 0 : missing !== undefined;
  const isRepeat = !isLoss && (known !== undefined || extra !== undefined);
  const pattern = input ?? patternOf(evidence, { isLoss, isRepeat, extra, sink: mismatch?.sink });
  const [setAsideIn] = mismatch?.otherTopics ?? [];
  if (pattern === 'swallowed' && setAsideIn !== undefined) {
    const symptom = `${mismatch?.symptom}, and a record goes to topic ${printable(setAsideIn)} instead,`;
    return { symptom, pattern: 'dead-lettered', cause: ['dead-lettered'] };
  }
  const losesWork = isLoss && pattern !== undefined && LOSES_WORK.includes(pattern);
  const end = losesWork ? endOfLostWork(evidence, undisturbed, pattern === 'swallowed') : undefined;
  const cause =
    pattern && end
      ? [pattern, end]
      : [pattern ?? 'failure', claim, isLoss && pattern !== 'race' ? (missing?.name ?? '') : ''];
  if (!mismatch) {
    const detail = missing ? `${missing.label} is left out` : extra && `${extra.label} is repeated`;
    return {
      symptom: `${detail ? `${detail}, and the` : 'The'} scenario fails ("${firstLineOf(failure.error)}")`,
      pattern,
      cause,
    };
  }
  if (mismatch.symptom) return { symptom: mismatch.symptom, pattern, cause };
  const identities = isLoss ? mismatch.lost : mismatch.repeated;
  const subject = `${listOf(identities, 3)} ${identities.length === 1 ? 'is' : 'are'}`;
  const fate = isLoss ? `never delivered to ${mismatch.sink}` : `delivered to ${mismatch.sink} more than once`;
  return { symptom: `${subject} ${fate}`, pattern, cause };
}

/** With the next one, where it only announces that. */
function firstLineOf(error: unknown): string {
  const text = String(Object(error).message ?? error).trim();
  const line =
    (/^.*:\n\s*.*(\n[+-] .*)*/.exec(text.replace(/^\+ actual - expected$/m, '')) ?? /.*/.exec(text))?.[0].replace(
      /\s+/g,
      ' ',
    ) ?? '';
  return printable(line.length > 160 ? `${line.slice(0, 160)}…` : line);
}

/** An assertion's words, without the values that it found. */
function claimOf(error: unknown): string {
  return firstLineOf(error)
    .replace(/: .*/, '')
    .replace(/[[{].*[\]}]|'[^']*'|[+-]?\d+(\.\d+)?/g, '_');
}
