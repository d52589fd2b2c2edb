import { Errors } from '../../../kafka/protocol/error-codes.js';
import type { WaitOptions } from '../../../sim/waits/wait-options.js';
import type { Context } from '../context.js';
import { accepted, skipTransient } from '../errors.js';
import { coordinatorOf } from '../groups/coordinator.js';
import { findGroup } from '../groups/group-state.js';
import { deadMembers } from '../groups/readiness.js';

const OPEN_TRANSACTION_STATES = ['Ongoing', 'PrepareEpochFence'];
/** Kafka's default for `group.consumer.session.timeout.ms`. */
const CONSUMER_SESSION_MS = 45_000;
/** For a coordinator to notice a deadline, and for the rebalance that follows. */
const EXPIRY_MARGIN_MS = 600_000;
export const REAL_EXPIRY_MARGIN_MS = 90_000;

/** A member or a transaction whose client is gone, and which blocks others until its coordinator notices. */
interface Remnant {
  readonly description: string;
  readonly lifetimeMs: number;
  readonly groupId?: string;
}

/** Waits until those that are dead now have expired and their groups have recovered. */
export async function awaitExpiries(context: Context, options: WaitOptions): Promise<void> {
  const { admin, runtime } = context;
  const dead = await findRemnants(context);
  if (dead.length === 0) return;
  const lifetimeMs = Math.max(...dead.map((remnant) => remnant.lifetimeMs));
  const patience = {
    timeout: options.timeout ?? lifetimeMs + EXPIRY_MARGIN_MS,
    realTimeout: options.realTimeout ?? (admin.onDouble ? undefined : lifetimeMs + REAL_EXPIRY_MARGIN_MS),
  };
  const until = (description: string, check: () => Promise<boolean>) =>
    runtime.waits.until({ description, check, readsClusterOnly: true, isPatient: true }, patience);

  const descriptions = dead.map(({ description }) => description);
  await until(`the expiry of ${descriptions.join(' and ')}, whose client is gone`, async () =>
    (await findRemnants(context)).every(({ description }) => !descriptions.includes(description)),
  );
  for (const id of new Set(dead.flatMap(({ groupId }) => groupId ?? []))) {
    await until(`the group "${id}" to recover from the loss of a member`, async () => {
      if (runtime.isHolding()) return true;
      const group = await findGroup(context, id);
      return !group || group.members.length === 0 || group.state === 'Stable';
    });
  }
}

/** A coordinator that cannot answer expires nobody, so there is nothing of its to wait for. */
async function findRemnants(context: Context): Promise<Remnant[]> {
  const suspectGroups = [...context.members.groups].filter(([, { members }]) =>
    [...members.values()].some(({ link }) => !link.isOpen),
  );
  const found = await Promise.all([
    ...suspectGroups.map(([id]) => deadMembersOf(context, id).catch(skipTransient)),
    ...context.transactions.abandonedIds().map((id) => openTransactionOf(context, id).catch(skipTransient)),
  ]);
  return found.flatMap((remnants) => remnants ?? []);
}

async function deadMembersOf(context: Context, groupId: string): Promise<Remnant[]> {
  const group = await findGroup(context, groupId);
  return (group ? deadMembers(context, group) : []).map(({ id }) => ({
    description: `the member ${id} of the group "${groupId}"`,
    lifetimeMs: context.members.member(groupId, id)?.sessionTimeoutMs ?? CONSUMER_SESSION_MS,
    groupId,
  }));
}

async function openTransactionOf({ admin, runtime }: Context, id: string): Promise<Remnant[]> {
  const coordinator = await coordinatorOf(admin, 'transaction', id);
  const [answer] = (await runtime.call(coordinator, 'DescribeTransactions', { transactionalIds: [id] }))
    .transactionStates;
  if (answer?.errorCode === Errors.TRANSACTIONAL_ID_NOT_FOUND) return [];
  const { transactionState, transactionTimeoutMs } = accepted(answer, `describe the transaction "${id}"`);
  if (!OPEN_TRANSACTION_STATES.includes(transactionState)) return [];
  return [{ description: `the open transaction of "${id}"`, lifetimeMs: transactionTimeoutMs }];
}
