import { formatDuration } from '../../base/duration.js';
import { WaitTimeoutError } from '../../base/errors.js';
import { type ApiName, apiKey, type RequestDraft, type ResponseBody } from '../../kafka/protocol/apis.js';
import type { Runtime } from '../runtime.js';
import { isTransient, skipTransient, UnavailableError, unlessTimeout } from './errors.js';

/** How long a broker may work on one of the harness's requests. */
export const REQUEST_TIMEOUT_MS = 30_000;
/** A Java producer's `delivery.timeout.ms`. */
const GIVE_UP_AFTER_MS = 120_000;
const MAX_BACKOFF_MS = 500;

/** The harness as a client of its cluster: whom it asks, and how it tries again. */
export class Admin {
  /** Brokers that were cut off from the others, so that what they know is stale. */
  readonly isolated = new Set<number>();
  /** Every topic that a lookup has found, which tells a deleted topic from a misspelt one. */
  readonly topicsSeen = new Set<string>();
  isControllerStopped = false;
  private offered: ReadonlySet<number> | undefined;

  constructor(readonly runtime: Runtime) {}

  get onDouble(): boolean {
    return this.runtime.target.kind === 'double';
  }

  isRunning(brokerId: number): boolean {
    this.runtime.assertNotStopped();
    return this.runtime.target.accepts(brokerId);
  }

  /** The brokers that run and hear from the controller. */
  get liveBrokers(): number[] {
    return this.runningBrokers.filter((id) => !this.isolated.has(id));
  }

  private get runningBrokers(): number[] {
    return this.runtime.target.brokerIds.filter((id) => this.isRunning(id));
  }

  private get informants(): number[] {
    const live = this.liveBrokers;
    return live.length > 0 ? live : this.runningBrokers;
  }

  async askAny<A extends ApiName>(api: A, draft: RequestDraft<A>): Promise<ResponseBody<A>> {
    for (const broker of this.informants) {
      const body = await this.runtime.call(broker, api, draft).catch(skipTransient);
      if (body) return body;
    }
    throw noBroker();
  }

  /** The answers of the live brokers, by id. There is at least one. */
  async askAll<A extends ApiName>(api: A, draft: RequestDraft<A>): Promise<Map<number, ResponseBody<A>>> {
    const brokers = this.informants;
    const bodies = await Promise.all(brokers.map((id) => this.runtime.call(id, api, draft).catch(skipTransient)));
    const answers = new Map<number, ResponseBody<A>>();
    brokers.forEach((id, index) => {
      const body = bodies[index];
      if (body) answers.set(id, body);
    });
    if (answers.size === 0) throw noBroker();
    return answers;
  }

  async offers(api: ApiName): Promise<boolean> {
    if (!this.offered) {
      const client = { clientSoftwareName: 'kafka-double', clientSoftwareVersion: '1' };
      this.offered = new Set((await this.askAny('ApiVersions', client)).apiKeys.map((entry) => entry.apiKey));
    }
    return this.offered.has(apiKey(api));
  }

  /** Real Kafka gets time to answer. On the double that would move the clock, so the read says at once why it cannot. */
  async read<T>(description: string, attempt: () => Promise<T>): Promise<T> {
    try {
      return await attempt();
    } catch (error) {
      if (this.onDouble || !isTransient(error)) throw error;
      return (await this.until(description, async () => ({ value: await attempt() }))).value;
    }
  }

  /** Waits until a read returns anything but false. */
  until<T>(description: string, check: () => Promise<T>): Promise<T> {
    const isFatal = (error: unknown) => !isTransient(error);
    return this.runtime.waits.until({ description, check, isFatal, readsClusterOnly: true });
  }

  /** Repeats a request that changes something, moving time as needed. `description` completes "waiting for …". */
  async change<T>(description: string, attempt: () => Promise<T>): Promise<T> {
    const { runtime } = this;
    const giveUpAt = runtime.now() + GIVE_UP_AFTER_MS;
    for (let backoffMs = 0; ; backoffMs = Math.min(MAX_BACKOFF_MS, 2 * backoffMs + 10)) {
      try {
        return await runtime.waits.wait(attempt(), description);
      } catch (error) {
        if (!isTransient(error)) throw error;
        if (runtime.now() >= giveUpAt) {
          const message = `Gave up waiting for ${description} after ${formatDuration(GIVE_UP_AFTER_MS)}.`;
          throw new WaitTimeoutError(`${message} ${error.message}`, { cause: error });
        }
      }
      await runtime.waits.skip(backoffMs);
    }
  }

  /** Waits for something that need not come, for `limitMs` at most. */
  async within(limitMs: number, description: string, check: () => Promise<boolean>): Promise<void> {
    const condition = { description, check, readsClusterOnly: true, isPatient: true };
    await this.runtime.waits.until(condition, { timeout: limitMs }).catch(unlessTimeout);
  }
}

function noBroker(): UnavailableError {
  return new UnavailableError('No broker is running. Start one with kafka.broker(id).restart().');
}
