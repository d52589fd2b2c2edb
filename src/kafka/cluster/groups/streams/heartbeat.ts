import { isDeepStrictEqual } from 'node:util';
import type { ResponseDraft } from '../../../protocol/apis.js';
import type { CoordinatorHost } from '../../coordinator-host.js';
import type { Caller } from '../../environment.js';
import { JOIN_EPOCH } from '../consumer/member.js';
import { attempt, GroupError } from '../group-error.js';
import type { Shard } from '../shard.js';
import {
  claimsOf,
  draftOf,
  type Heartbeat,
  profileAfter,
  requireKnownTasks,
  requireSameTopology,
  senderOf,
} from './admission.js';
import { partitionsByEndpoint } from './endpoints.js';
import type { StreamsMember } from './member.js';
import { type Metadata, metadataOf } from './metadata.js';
import { publish, removeMember, requireStreamsGroup } from './publish.js';
import { reconcile } from './reconcile.js';
import { Status } from './status.js';
import { blankMemory, StreamsGroup } from './streams-group.js';
import { initialDelay, runInitialDelay, updateTarget } from './target.js';
import { keysOf, listsOf } from './tasks.js';
import { renewSession } from './timeouts.js';
import { readySubtopologies } from './topology/configure.js';
import type { InternalTopic } from './topology/topology.js';

export interface HeartbeatOutcome {
  readonly response: Omit<ResponseDraft<'StreamsGroupHeartbeat'>, 'status'>;
  readonly statuses: readonly Status[];
  readonly topicsToCreate: readonly InternalTopic[];
}

export function streamsHeartbeat(shard: Shard, request: Heartbeat, caller: Caller): HeartbeatOutcome {
  const { host } = shard;
  const { groupId, memberId, memberEpoch, topology } = request;
  if (memberEpoch < JOIN_EPOCH) return leave(shard, request);

  const previous = shard.groups.get(groupId);
  const draft = draftOf(shard, request);
  const before = senderOf(shard, draft, request);
  const isFirst = draft.isEmpty;
  const { profile } = draft.put({ ...before, profile: profileAfter(before.profile, request, caller) });
  if (topology) requireSameTopology(draft, topology);
  const metadata = metadataOf(host, draft);
  const { configuration } = metadata;
  const [ready, claims] = [readySubtopologies(configuration), claimsOf(request)];
  if (ready && claims) requireKnownTasks(ready, claims);

  advanceEpoch(host, draft, metadata, !isDeepStrictEqual(profile, before.profile));
  const gathering = initialDelay(shard, groupId, isFirst);
  const delay = gathering ?? updateTarget(shard, draft, configuration);
  const member = reconcile(draft, memberId, claims && keysOf(claims));
  if (request.shutdownApplication) draft.memory.shutdownRequestedBy ??= memberId;

  const tellsTasks =
    memberEpoch === JOIN_EPOCH || !isDeepStrictEqual(member.progress.assigned, before.progress.assigned);
  if (tellsTasks) draft.memory.endpoints.delete(memberId);
  if (tellsTasks && profile.userEndpoint) draft.memory.endpointEpoch++;
  const { endpointEpoch } = draft.memory;
  const tellsEndpoints = endpointEpoch !== request.endpointInformationEpoch;
  const endpoints = tellsEndpoints ? attempt(() => partitionsByEndpoint(host, draft, member)) : null;
  if (endpoints instanceof GroupError) {
    // Kafka has set its timers by the time it fails here.
    startTimers(shard, request, caller, gathering !== undefined);
    throw endpoints;
  }
  const response = {
    memberId,
    memberEpoch: member.progress.epoch,
    heartbeatIntervalMs: host.groupConfig(groupId).get('streams.heartbeat.interval.ms'),
    ...(tellsTasks && { ...listsOf(member.progress.assigned.keys()), warmupTasks: [] }),
    endpointInformationEpoch: previous ? endpointEpoch : 0,
    partitionsByUserEndpoint: endpoints,
  };
  const statuses = [staleness(draft, member), delay, configuration.obstacle, shutdown(draft)];

  // Kafka builds a new group again from its records, and so forgets the rest of the heartbeat that founded it.
  if (!(previous instanceof StreamsGroup)) draft.memory = blankMemory();
  publish(shard, draft, topology ? `${memberId} joined` : 'a member, a topic or a setting changed');
  startTimers(shard, request, caller, gathering !== undefined);
  return {
    response,
    statuses: statuses.flatMap((status) => status ?? []),
    topicsToCreate: configuration.topicsToCreate,
  };
}

function startTimers(shard: Shard, { groupId, memberId }: Heartbeat, caller: Caller, isGathering: boolean): void {
  if (shard.groups.get(groupId)?.members.has(memberId)) {
    shard.deadlines.heardFrom(groupId, memberId, caller);
    renewSession(shard, groupId, memberId);
  }
  if (isGathering) runInitialDelay(shard, groupId);
}

function leave(shard: Shard, { groupId, memberId, memberEpoch, shutdownApplication }: Heartbeat): HeartbeatOutcome {
  const group = requireStreamsGroup(shard, groupId);
  if (shutdownApplication) group.memory.shutdownRequestedBy ??= memberId;
  removeMember(shard, groupId, memberId, `${memberId} left`);
  return { response: { memberId, memberEpoch }, statuses: [], topicsToCreate: [] };
}

/** Moves the epoch if told to, or if anything else that the assignment rests on has changed. */
function advanceEpoch(host: CoordinatorHost, draft: StreamsGroup, metadata: Metadata, isNeeded: boolean): void {
  const basis = {
    metadataHash: metadata.metadataHash,
    validatedTopologyEpoch: metadata.configuration.obstacle ? -1 : draft.topology.epoch,
    standbyCount: host.groupConfig(draft.id).get('streams.num.standby.replicas'),
  };
  const { metadataHash, validatedTopologyEpoch, standbyCount } = draft;
  if (!isNeeded && isDeepStrictEqual(basis, { metadataHash, validatedTopologyEpoch, standbyCount })) return;
  Object.assign(draft, basis);
  draft.memory.currentFromEpoch = ++draft.generation;
}

function staleness({ topology: { epoch } }: StreamsGroup, { profile }: StreamsMember): Status | undefined {
  if (profile.topologyEpoch >= epoch) return undefined;
  const detail = `The member's topology epoch ${profile.topologyEpoch} is behind the group's topology epoch ${epoch}.`;
  return new Status('STALE_TOPOLOGY', detail);
}

function shutdown({ memory: { shutdownRequestedBy } }: StreamsGroup): Status | undefined {
  if (shutdownRequestedBy === undefined) return undefined;
  const detail = `Member ${shutdownRequestedBy} met a fatal error and asked for the whole application to shut down.`;
  return new Status('SHUTDOWN_APPLICATION', detail);
}
