import type { Uuid } from '../../protocol/tables.js';
import type { Controller } from './controller.js';
import type { PartitionState } from './metadata.js';

export interface IsrProposal {
  readonly topicId: Uuid;
  readonly partition: number;
  /** Of the state that the leader based this on. */
  readonly partitionEpoch: number;
  readonly isr: readonly number[];
  /** A follower that is to be added, and the run of it that the leader saw catch up. */
  readonly joining?: { readonly id: number; readonly brokerEpoch: number };
}

/**
 * A leader's request to shrink or expand its ISR. Gives the new state, or:
 * - `ineligible`: a member is fenced, leaving, or has restarted since. Nothing changed.
 * - `stale`: the leader is behind the metadata, or no longer the leader, and must wait to hear.
 */
export function alterIsr(controller: Controller, proposal: IsrProposal): PartitionState | 'ineligible' | 'stale' {
  const { image } = controller;
  const { partition, isr, joining } = proposal;
  const topic = image.topicById(proposal.topicId);
  const state = topic?.partitions[partition];
  if (!topic || state?.partitionEpoch !== proposal.partitionEpoch) return 'stale';
  if (!isr.every((id) => image.isActive(id))) return 'ineligible';
  if (joining && image.broker(joining.id)?.epoch !== joining.brokerEpoch) return 'ineligible';
  controller.commit(controller.plan({ topic, partition, state }, { isr }));
  const next = topic.partitions[partition];
  // The change may have completed a reassignment, and with it begun a new leader epoch.
  return next?.leaderEpoch === state.leaderEpoch ? next : 'stale';
}
