import { errorName } from '../../../../../../src/kafka/protocol/error-codes.js';
import { BROKERS } from '../../../simulation/support/world.js';

export const GROUP = 'billing';
export const REBALANCE_TIMEOUT_MS = 20_000;
const REQUEST_TIMEOUT_MS = 35_000;

/** A client with one request in flight, over a network that is slow, and lossy while the run is stormy. */
export class Member {
  /** The partitions that it believes are its own, as `topic/index`. */
  owned = [];
  isAlive = true;
  #stalledUntil = 0;

  constructor(run, instanceId, topics) {
    Object.assign(this, { run, world: run.world, instanceId, topics });
  }

  crash() {
    this.isAlive = false;
  }

  stall(ms) {
    this.#stalledUntil = this.world.clock.now() + ms;
  }

  /** Gives up its partitions and says goodbye, without waiting for the answer. */
  leave() {
    this.owned = [];
    this.crash();
    this.run.sendToCoordinator(this.world.random.pick(BROKERS), ...this.goodbye(), () => {});
  }

  after(ms, act) {
    const { clock } = this.world;
    clock.after(ms, () => {
      if (clock.now() < this.#stalledUntil) this.after(this.#stalledUntil - clock.now(), act);
      else if (this.isAlive) act();
    });
  }

  /** `handle` gets the error's name, or 'LOST', and the response. `onAnswer` sees a success as the broker sends it. */
  request(api, body, handle, onAnswer = undefined) {
    const { random, clock, reached } = this.world;
    let isOpen = true;
    const finish = (error, response) => {
      if (isOpen) this.after(1 + random.int(50), () => handle(error, response));
      isOpen = false;
      timeout.cancel();
    };
    const timeout = clock.after(REQUEST_TIMEOUT_MS, () => finish('LOST'));
    this.run.sendToCoordinator(random.pick(BROKERS), api, body, (response) => {
      const error = response ? errorName(response.errorCode) : 'LOST';
      reached.add(error);
      this.world.note({ api, from: body.memberId, error, epoch: response?.generationId ?? response?.memberEpoch });
      if (error === 'NONE') onAnswer?.(response);
      finish(this.run.isStormy && random.int(20) === 0 ? 'LOST' : error, response);
    });
  }
}
