import type { Runtime } from '../../api/runtime.js';
import type { Link } from '../../history/traffic.js';
import { watchUnanswered } from '../../history/unanswered.js';
import type { Request } from '../../kafka/protocol/apis.js';

/** A client waits for these on its way to a write. Fetches and heartbeats are always in flight. */
const BEFORE_A_WRITE = /^(Produce|Metadata|FindCoordinator|InitProducerId|CreateTopics)$|Txn/;
/** A client that was told to try again does so within this time, and sends nothing meanwhile. */
const RETRY_MS = 2000;
/** An app that writes for ever, as a heartbeat does, would always have a request in flight. */
const MOST_ROUNDS = 5;

/** What a real broker still owes to producers. It takes its time, and no hold stands for that. */
export class PendingRequests {
  private readonly unanswered: ReadonlyMap<Link, Request>;

  constructor(private readonly runtime: Pick<Runtime, 'history' | 'waits'>) {
    this.unanswered = watchUnanswered(runtime.history);
  }

  async awaitAnswers(): Promise<void> {
    const { waits } = this.runtime;
    for (let round = 0; round < MOST_ROUNDS; round++) {
      await waits.runOn({ quiet: RETRY_MS });
      const pending = [...this.unanswered].filter(([, { api }]) => BEFORE_A_WRITE.test(api));
      if (pending.length === 0) return;
      const check = () => pending.every(([link, request]) => this.unanswered.get(link) !== request);
      await waits.until({ description: "the brokers' answers", check, isSelfContained: true });
    }
  }
}
