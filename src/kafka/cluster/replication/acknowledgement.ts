import type { Timer } from '../../../base/clock.js';
import { Errors } from '../../protocol/error-codes.js';
import type { Leadership } from './leadership.js';
import type { Replica } from './replica.js';

/** An append with acks=all, on its way to the followers. */
export interface PendingWrite {
  readonly replica: Replica;
  readonly leadership: Leadership;
  readonly endOffset: number;
}

/** Calls `settled` once, never before this returns, with what the write's producer is told. */
export function awaitAcknowledgement(
  { replica, leadership, endOffset }: PendingWrite,
  startTimeout: (expire: () => void) => Timer,
  settled: (errorCode: number) => void,
): void {
  function settle(errorCode: number): void {
    stopListening();
    timeout.cancel();
    settled(errorCode);
  }

  const stopListening = replica.changed.listen(() => {
    const errorCode = leadership.acknowledgement(endOffset);
    if (errorCode !== undefined) settle(errorCode);
  });
  const timeout = startTimeout(() => settle(Errors.REQUEST_TIMED_OUT));
  replica.changed.raise();
}
