import { BROKERS, PARTITIONS, RISKY } from './world.js';

const UNCLEAN = 1;
const PREFERRED = 0;

/** Breaks the cluster at random, and mends it. */
export class Nemesis {
  #world;
  #random;
  #onPowerCut;
  #faults;
  #repairs = [];

  constructor(world, onPowerCut) {
    this.#world = world;
    this.#random = world.random.fork('nemesis');
    this.#onPowerCut = onPowerCut;
    // Each run draws on some kinds of fault only, so that those meet each other more often.
    const all = Object.entries(this.#allFaults());
    const some = all.filter(() => this.#random.next() < 0.6);
    this.#faults = some.length > 0 ? some : all;
  }

  /** The more is broken, the likelier a repair. */
  strike() {
    if (this.#random.int(4) < this.#repairs.length) {
      this.#repairs.splice(this.#random.int(this.#repairs.length), 1)[0]();
      return;
    }
    const [name, fault] = this.#random.pick(this.#faults);
    const id = this.#random.pick(BROKERS);
    this.#world.note(`${name} (broker ${id})`);
    const undo = fault(id, this.#world.cluster.machine(id));
    if (!undo) return;
    this.#repairs.push(() => {
      this.#world.note(`undo ${name} (broker ${id})`);
      undo();
    });
  }

  mendAll() {
    for (const repair of this.#repairs.splice(0)) repair();
    // A broker that was told to start while it was still stopping has not started.
    this.#world.advance(60_000);
    for (const id of BROKERS) this.#world.cluster.machine(id).start(() => {});
    this.#world.clock.flush();
  }

  /** Each does its harm, and returns what undoes it. */
  #allFaults() {
    const world = this.#world;
    const restart = (machine) => () => machine.start(() => {});
    const hold = (step) => (id) => {
      world.holds.add(`${step} ${id}`);
      return () => world.releaseSteps();
    };
    const elect = (electionType) => (id) => {
      const { topic, partition } = this.#random.pick(
        PARTITIONS.filter(({ topic }) => electionType === PREFERRED || topic === RISKY),
      );
      world.ask(id, 'ElectLeaders', {
        electionType,
        topicPartitions: [{ topic, partitions: [partition] }],
        timeoutMs: 1000,
      });
    };
    return {
      stop: (_, machine) => {
        machine.stop(() => {});
        return restart(machine);
      },
      crash: (_, machine) => {
        machine.crash({ loseUnflushed: false });
        return restart(machine);
      },
      'power cut': (id, machine) => {
        this.#onPowerCut(id);
        machine.crash({ loseUnflushed: true });
        return restart(machine);
      },
      isolate: (_, machine) => {
        machine.isolate();
        return () => machine.heal();
      },
      stall: (_, machine) => {
        machine.stallReplication();
        return () => machine.heal();
      },
      'lose the controller': () => {
        world.cluster.stopController();
        return () => world.cluster.startController();
      },
      'hold markers': hold('txn-markers'),
      'hold loads': hold('coordinator-load'),
      'hold metadata': hold('metadata'),
      'elect the preferred leader': elect(PREFERRED),
      'elect uncleanly': elect(UNCLEAN),
    };
  }
}
