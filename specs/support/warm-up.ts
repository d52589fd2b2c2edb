import { setTimeout } from 'node:timers/promises';
import { Errors } from '../../src/kafka/protocol/error-codes.js';
import { ask } from '../../src/targets/real/probe.js';

type Address = Parameters<typeof ask>[0];

const PATIENCE_MS = 120_000;
const PARTITIONS = 50;
/** A letter's hash is its code, so these reach every partition of an internal topic. */
const KEYS = Array.from({ length: PARTITIONS }, (_, index) => String.fromCharCode(65 + index));
const SHARE_KEY = 'group:AAAAAAAAAAAAAAAAAAAAZw:0';

/** Creates the internal topics, and waits for their coordinators. That keeps the brokers busy for seconds. */
export async function warmUp(brokers: Address[]) {
  const giveUpAt = Date.now() + PATIENCE_MS;
  while (!(await isWarm(brokers).catch(() => false))) {
    if (Date.now() > giveUpAt) throw new Error(`The coordinators did not load within ${PATIENCE_MS / 1000} s.`);
    await setTimeout(200);
  }
}

async function isWarm(brokers: Address[]) {
  // The share coordinator's topic comes first, so it is there by the time that the others have loaded.
  for (const [keyType, key] of [...['group', 'transaction', SHARE_KEY].entries()].reverse()) {
    const { coordinators } = await ask(brokers[0], 'FindCoordinator', { keyType, coordinatorKeys: [key] });
    if (coordinators[0].errorCode !== Errors.NONE) return false;
  }
  let loaded = 0;
  for (const broker of brokers) {
    const { groups } = await ask(broker, 'DescribeGroups', { groups: KEYS });
    const { transactionStates } = await ask(broker, 'DescribeTransactions', { transactionalIds: KEYS });
    loaded += groups.filter(({ errorCode }) => errorCode === Errors.GROUP_ID_NOT_FOUND).length;
    loaded += transactionStates.filter(({ errorCode }) => errorCode === Errors.TRANSACTIONAL_ID_NOT_FOUND).length;
  }
  return loaded === 2 * PARTITIONS;
}
