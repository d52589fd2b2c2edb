import { KafkaDoubleError } from '../../base/errors.js';
import type { WaitOptions } from '../waits/wait-options.js';
import { fetchFrom } from './app-fetch.js';
import type { Incarnation } from './incarnation.js';
import type { ProcessHost } from './process-host.js';
import type { Process } from './types.js';

/** A process across its restarts. */
export class ProcessHandle<T> implements Process<T> {
  readonly #host: ProcessHost;
  readonly #launch: () => Incarnation<T>;
  #current: Incarnation<T>;

  constructor(
    readonly name: string,
    host: ProcessHost,
    launch: () => Incarnation<T>,
  ) {
    this.#host = host;
    this.#launch = launch;
    this.#current = launch();
  }

  /** For a start that another has taken over from. */
  follow(successor: Incarnation<T>): void {
    this.#current = successor;
  }

  async crash(): Promise<void> {
    const incarnation = this.#current;
    incarnation.isRetired = true;
    this.#host.act(() => incarnation.crash());
    await incarnation.gone.promise;
  }

  async stop(): Promise<void> {
    const incarnation = this.#current;
    incarnation.isRetired = true;
    await incarnation.started.promise;
    this.#host.act(() => {
      if (!incarnation.isAlive) return;
      incarnation.setPaused(false);
      incarnation.terminate();
    });
    await this.#host.waits.wait(incarnation.gone.promise, `${this.name} to exit after stop()`);
  }

  async restart(): Promise<void> {
    const previous = this.#current;
    if (previous.isAlive) await this.stop();
    await previous.gone.promise;
    // Two restarts at once are one.
    if (this.#current === previous) this.#current = this.#launch();
    await this.#current.started.promise;
  }

  pause(): Promise<void> {
    return this.#setPaused(true, 'paused');
  }

  resume(): Promise<void> {
    return this.#setPaused(false, 'resumed');
  }

  result(options?: WaitOptions): Promise<T> {
    return this.#host.waits.wait(this.#result(this.#current), `the result of ${this.name}`, options);
  }

  async exited(options?: WaitOptions): Promise<number | null> {
    const last = await this.#host.waits.wait(this.#lastRun(this.#current), `${this.name} to exit`, options);
    last.isObserved = true;
    return last.gone.promise;
  }

  async fetch(path: string, init?: RequestInit): Promise<Response> {
    // A supervisor may be about to start it again.
    const { revival } = this.#current;
    if (revival) await this.#host.waits.wait(revival, `${this.name} to be started again`);
    return fetchFrom(() => this.#current, this.#host, path, init);
  }

  async #result(incarnation: Incarnation<T>): Promise<T> {
    try {
      return await incarnation.result.promise;
    } catch (error) {
      await incarnation.revival;
      if (incarnation.revival && this.#current !== incarnation) return this.#result(this.#current);
      incarnation.isObserved = true;
      throw error;
    }
  }

  async #lastRun(incarnation: Incarnation<T>): Promise<Incarnation<T>> {
    await incarnation.gone.promise;
    await incarnation.revival;
    return incarnation.revival && this.#current !== incarnation ? this.#lastRun(this.#current) : incarnation;
  }

  async #setPaused(paused: boolean, verb: string): Promise<void> {
    const incarnation = this.#current;
    await incarnation.started.promise;
    if (incarnation.ending) {
      throw new KafkaDoubleError(
        `${this.name} cannot be ${verb}: it has ${pastOf(incarnation)}. Call restart() first.`,
      );
    }
    this.#host.act(() => incarnation.setPaused(paused));
  }
}

function pastOf({ ending }: Incarnation): string {
  return ending?.change === 'crashed' ? 'crashed' : 'exited';
}
