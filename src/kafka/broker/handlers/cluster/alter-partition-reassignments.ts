import type { Controller } from '../../../cluster/controller/controller.js';
import { without } from '../../../cluster/controller/metadata.js';
import { type Reassignment, reassign } from '../../../cluster/controller/reassignment.js';
import type { Refusal } from '../../../cluster/controller/refusal.js';
import type { Handler, RequestContext } from '../../handler.js';
import { ACCEPTED, forwardIfAllowed } from './forward.js';

export const alterPartitionReassignments: Handler<'AlterPartitionReassignments'> = (request, context) => {
  const { allowReplicationFactorChange } = request;
  const answerEach = (answer: (topic: string, partition: number, replicas: number[] | null) => Refusal | undefined) =>
    request.topics.map(({ name, partitions }) => ({
      name,
      partitions: partitions.map(({ partitionIndex, replicas }) => ({
        partitionIndex,
        ...(answer(name, partitionIndex, replicas) ?? ACCEPTED),
      })),
    }));
  forwardIfAllowed(
    { action: 'Alter', timeoutMs: request.timeoutMs },
    context,
    (controller) => ({
      // An empty request gets an empty answer, in which each field has its default.
      ...(request.topics.length > 0 && { ...ACCEPTED, allowReplicationFactorChange }),
      responses: answerEach((topic, partition, replicas) =>
        move(controller, { topic, partition, replicas, allowReplicationFactorChange }, context),
      ),
    }),
    (refusal) => ({ ...refusal, responses: answerEach(() => refusal) }),
  );
};

function move(
  controller: Controller,
  reassignment: Reassignment,
  { broker, caller, onDisconnect }: RequestContext<'AlterPartitionReassignments'>,
): Refusal | undefined {
  const refusal = reassign(controller, reassignment);
  const { partition } = reassignment;
  const topic = controller.image.topic(reassignment.topic);
  const state = topic?.partitions[partition];
  if (refusal || !state) return refusal;
  for (const id of without(state.adding, state.isr)) {
    broker.interconnect.node(id)?.replicas.incoming.setUp(topic.id, partition, { owner: caller.owner, onDisconnect });
  }
  return undefined;
}
