import type { Controller } from './controller.js';
import { isReassigning, without } from './metadata.js';
import type { PartitionImage } from './metadata-image.js';
import type { PartitionGoal } from './partition-change.js';
import { assignmentProblem } from './placement.js';
import { Refusal, unknownPartition } from './refusal.js';

export interface Reassignment {
  readonly topic: string;
  readonly partition: number;
  /** `null` cancels the reassignment that is under way. */
  readonly replicas: readonly number[] | null;
  readonly allowReplicationFactorChange: boolean;
}

/** Starts moving a partition. The move completes by itself once the new replicas are in sync. */
export function reassign(controller: Controller, request: Reassignment): Refusal | undefined {
  const { partition, replicas } = request;
  const topic = controller.image.topic(request.topic);
  const state = topic?.partitions[partition];
  if (!topic || !state) return unknownPartition(request.topic, partition);
  const current = { topic, partition, state };
  const goal = replicas
    ? moveGoal(controller, current, replicas, request.allowReplicationFactorChange)
    : cancelGoal(controller, current);
  if (goal instanceof Refusal) return goal;
  controller.commit(controller.plan(current, goal));
  return undefined;
}

function moveGoal(
  { image }: Controller,
  { state }: PartitionImage,
  target: readonly number[],
  allowReplicationFactorChange: boolean,
): PartitionGoal | Refusal {
  const problem = assignmentProblem(image, target);
  if (problem) return problem;
  const replicationFactor = without(state.replicas, state.removing).length;
  if (!allowReplicationFactorChange && target.length !== replicationFactor) {
    const message = `The request does not allow going from ${replicationFactor} replicas to ${target.length}.`;
    return new Refusal('INVALID_REPLICATION_FACTOR', message);
  }
  const ascending = (a: number, b: number) => a - b;
  const removing = without(state.replicas, target).sort(ascending);
  const adding = without(target, state.replicas).sort(ascending);
  return {
    replicas: [...target, ...removing],
    // A move that replaces another inherits the list that it has nothing to put in.
    adding: adding.length > 0 ? adding : state.adding,
    removing: removing.length > 0 ? removing : state.removing,
  };
}

function cancelGoal({ elections }: Controller, { topic, state }: PartitionImage): PartitionGoal | Refusal {
  if (!isReassigning(state)) return new Refusal('NO_REASSIGNMENT_IN_PROGRESS', null);
  const election = elections.policyFor(topic);
  const replicas = without(state.replicas, state.adding);
  const isr = without(state.isr, state.adding);
  if (replicas.length === 0 || (isr.length === 0 && election !== 'unclean')) {
    return new Refusal('INVALID_REPLICA_ASSIGNMENT', 'None of the replicas that would be left is in sync.');
  }
  return { replicas, isr: isr.length > 0 ? isr : replicas.slice(0, 1), adding: [], removing: [], election };
}
