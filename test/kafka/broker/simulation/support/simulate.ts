import { Client } from './client.js';
import { checkConverged } from './convergence.js';
import { Invariants, Violation } from './invariants.js';
import { Ledger } from './ledger.js';
import { Nemesis } from './nemesis.js';
import { idempotentProducer, plainProducer, transactionalProducer } from './producers.js';
import { World } from './world.js';

const STEPS = 150;
const ROUNDS_TO_RECOVER = 200;
/** Around heartbeats, sessions, the lag limit and transaction timeouts. */
const PAUSES_MS = [10, 200, 2500, 10_000, 10_000, 46_000];
const TRANSACTIONAL_IDS = ['txn-v1', 'txn-v2'];

/** Runs one seed. `error` is what went wrong, if anything did. */
export function simulate(seed) {
  const ledger = new Ledger();
  const world = new World(seed, (event) => observe(event, world, ledger));
  try {
    run(world, ledger);
    return { reached: world.reached, trace: world.trace };
  } catch (error) {
    return { reached: world.reached, trace: world.trace, error };
  }
}

function run(world, ledger) {
  world.createTopics();
  const random = world.random.fork('schedule');
  const invariants = new Invariants(world, ledger);
  const nemesis = new Nemesis(world, (brokerId) => ledger.powerCut(brokerId));
  const client = (name, script, options) =>
    new Client(world, name, script(name, world.random.fork(name), ledger, options));
  const transactional = TRANSACTIONAL_IDS.map((id, index) => client(id, transactionalProducer, { v2: index === 1 }));
  const clients = [client('plain', plainProducer), client('idempotent', idempotentProducer), ...transactional];
  const busiest = [...clients, ...transactional];
  const step = (action) => {
    action();
    world.clock.flush();
    invariants.check();
  };

  for (let count = 0; count < STEPS; count++) {
    const dice = random.int(100);
    if (dice < 12) step(() => nemesis.strike());
    else if (dice < 22) step(() => world.advance(random.pick(PAUSES_MS)));
    else step(() => random.pick(busiest).step());
  }

  step(() => nemesis.mendAll());
  step(() => world.advance(60_000));
  const before = new Map(ledger.successes);
  const isStuck = ({ name }) => ledger.successes.get(name) === before.get(name);
  for (const each of clients) each.flaky = false;
  for (let round = 0; round < ROUNDS_TO_RECOVER && clients.some(isStuck); round++) {
    for (const each of clients.filter(isStuck)) step(() => each.step());
    world.advance(200);
  }
  const stuck = clients.find((each) => isStuck(each) && !(ledger.transactionsAreVoid && transactional.includes(each)));
  if (stuck) throw new Violation('convergence', `${stuck.name} gets nothing written, though all is mended`);

  step(() => world.advance(600_000));
  checkConverged(world, ledger, TRANSACTIONAL_IDS);
  if (!ledger.transactionsAreVoid) world.reached.add('transactions checked to the end');
}

function observe(event, { reached }, ledger) {
  if (event.type === 'truncation') reached.add('truncation');
  if (event.type === 'membership') reached.add(`broker ${event.change}`);
  if (event.type === 'transaction' && event.reason)
    reached.add(event.reason.includes('open for') ? 'transaction timed out' : 'transaction fenced');
  if (event.type === 'marker dropped') ledger.transactionsAreVoid = true;
  if (event.type !== 'partition') return;
  if (event.leader === null) reached.add('partition offline');
  if (ledger.partitionChanged(event)) reached.add('unclean election');
}
