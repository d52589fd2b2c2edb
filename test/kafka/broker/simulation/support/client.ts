import { errorName } from '../../../../../src/kafka/protocol/error-codes.js';
import { BROKERS } from './world.js';

/** What a script hears when there was no answer. The request may or may not have been applied. */
export const NO_ANSWER = 'NO_ANSWER';

/**
 * Runs a script over a bad network, one request a step. The script yields `{ to, api, version, body, pick }`, where
 * `to` is the partition whose leader is meant, and gets back the part of the response that `pick` chose, with `error`
 * by name and the broker's `leaderEpoch`. A request with `mayLinger` may also arrive a second time, much later. One
 * with `neverGoesBack` is not sent to an older leader than one that has already answered.
 */
export class Client {
  /** Whether answers get lost and requests linger. */
  flaky = true;
  #world;
  #random;
  #script;
  #call;
  #lingering = [];
  #newestEpochs = new Map();

  constructor(world, name, script) {
    this.name = name;
    this.#world = world;
    this.#random = world.random.fork(`network of ${name}`);
    this.#script = script;
  }

  step() {
    if (this.#lingering.length > 0 && this.#random.int(8) === 0) {
      this.#world.reached.add('late request');
      this.#send(this.#lingering.shift());
      return;
    }
    const isPatient = this.#random.int(3) > 0;
    if (this.#call && !this.#call.answer && isPatient) return;
    const request = this.#script.next(this.#call?.answer ?? { error: NO_ANSWER }).value;
    this.#call = this.#send(request);
    if (!this.flaky || this.#random.int(12) > 0) return;
    this.#call = { answer: { error: NO_ANSWER } };
    if (request.mayLinger) this.#lingering.push(request);
  }

  #send({ to, api, version, body, neverGoesBack, pick = (response) => response }) {
    const world = this.#world;
    // Any broker may be asked for the leader, also one that is out of date.
    const metadata = world.cluster.broker(this.#random.pick(BROKERS))?.metadata ?? world.cluster.metadata;
    const rumour = metadata.partition(to.topic, to.partition);
    const isOld = neverGoesBack && rumour.leaderEpoch < this.#newestEpochs.get(to);
    const brokerId = (isOld ? world.cluster.metadata.partition(to.topic, to.partition) : rumour).leader;
    const call = { answer: undefined };
    world.note(`${this.name} sends ${api} for ${to.topic}-${to.partition} to broker ${brokerId}`);
    world.send(brokerId, api, body, version, (response) => {
      const part = response && pick(response);
      const error = part ? errorName(part.errorCode ?? part.partitionErrorCode) : NO_ANSWER;
      const leaderEpoch = world.cluster.broker(brokerId)?.metadata.partition(to.topic, to.partition).leaderEpoch;
      if (error === 'NONE') this.#newestEpochs.set(to, Math.max(leaderEpoch, this.#newestEpochs.get(to) ?? 0));
      call.answer = { ...part, error, leaderEpoch };
      world.note(
        `${this.name} hears ${error} to ${api}${part?.baseOffset >= 0 ? ` at offset ${part.baseOffset}` : ''}`,
      );
      world.reached.add(error);
    });
    return call;
  }
}
