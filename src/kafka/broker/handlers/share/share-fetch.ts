import { type Acquisition, nothing, sharePoll } from '../../../cluster/share/share-poll.js';
import {
  CLOSING_EPOCH,
  OPENING_EPOCH,
  type SessionMember,
  type ShareSession,
} from '../../../cluster/share/share-sessions.js';
import { coordinatorKey } from '../../../cluster/share/state/state-records.js';
import type { RequestBody } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler, RequestContext } from '../../handler.js';
import { LeaderHints } from '../logs/leader-hints.js';
import { chargeForFetch, fetchableBytes, slowDown } from '../quotas/throttling.js';
import { type Acknowledged, acknowledgeAll, isForbidden, partitionsOf, responsesOf, senderOf } from './requests.js';

const RECORD_LIMIT_MODE = 1;

type Request = RequestBody<'ShareFetch'>;
type Context = RequestContext<'ShareFetch'>;

export const handleShareFetch: Handler<'ShareFetch'> = (request, context) => {
  const { broker, caller } = context;
  const member = senderOf(request, context);
  if (typeof member === 'number') return context.respond({ errorCode: member });
  const acknowledges = partitionsOf(request, member.groupId).some(
    ({ acknowledgements }) => acknowledgements.length > 0,
  );
  const asksForRecords = [request.maxBytes, request.minBytes, request.maxRecords, request.maxWaitMs].some(
    (field) => field !== 0,
  );
  if ((request.isRenewAck && asksForRecords) || (acknowledges && request.shareSessionEpoch === OPENING_EPOCH)) {
    return context.respond({ errorCode: Errors.INVALID_REQUEST });
  }
  const session = sessionFor(request, member, context);
  if (typeof session === 'number') {
    const refuse = () => context.respond({ errorCode: session });
    // The wait keeps a client that finds no room from asking again at once.
    if (session !== Errors.SHARE_SESSION_LIMIT_REACHED) refuse();
    else
      broker.clock.deadline(
        { kind: 'poll', delayMs: Math.max(0, request.maxWaitMs), owners: () => [caller.owner] },
        refuse,
      );
    return;
  }

  let acknowledged: Acknowledged[] | undefined = acknowledges ? undefined : [];
  let acquired: Acquisition[] | undefined;
  const answerIfBothAreDone = () =>
    acknowledged && acquired && answer(request, context, session, acquired, acknowledged);
  if (acknowledges) {
    acknowledgeAll(context, member, request, (results) => {
      acknowledged = results;
      answerIfBothAreDone();
    });
  }

  const wanted = request.shareSessionEpoch === CLOSING_EPOCH ? [] : session.keys;
  const forbidden = request.isRenewAck ? [] : wanted.filter((key) => isForbidden(context, key));
  const keys = forbidden.length === 0 ? wanted : wanted.filter((key) => !isForbidden(context, key));
  // Starting each request at another partition keeps a busy one from starving the rest.
  const first = request.shareSessionEpoch % keys.length;
  const poll = {
    ...request,
    member,
    maxBytes: fetchableBytes(context, request.maxBytes),
    keys: [...keys.slice(first), ...keys.slice(0, first)],
    isRecordLimit: request.shareAcquireMode === RECORD_LIMIT_MODE,
  };
  const stopWatching = context.onDisconnect(() => giveUp());
  const giveUp = sharePoll(broker, poll, (acquisitions) => {
    stopWatching();
    acquired = [...acquisitions, ...forbidden.map((key) => nothing(key, Errors.TOPIC_AUTHORIZATION_FAILED))];
    answerIfBothAreDone();
  });
};

function sessionFor(request: Request, member: SessionMember, { broker, onDisconnect }: Context): ShareSession | number {
  const { groupId } = member;
  const { shareSessions } = broker;
  const isOpening = request.shareSessionEpoch === OPENING_EPOCH;
  const session = isOpening ? shareSessions.open(member) : shareSessions.resume(member, request.shareSessionEpoch);
  if (typeof session === 'number' || request.shareSessionEpoch === CLOSING_EPOCH) return session;
  if (isOpening) onDisconnect(() => shareSessions.disconnected(session));
  const added = partitionsOf(request, groupId).map(({ key }) => key);
  const forgotten = request.forgottenTopicsData.flatMap(({ topicId, partitions }) =>
    partitions.map((partition) => ({ groupId, topicId, partition })),
  );
  session.update(added, isOpening ? [] : forgotten, !isOpening);
  return session;
}

function answer(
  request: Request,
  context: Context,
  session: ShareSession,
  acquired: readonly Acquisition[],
  acknowledged: readonly Acknowledged[],
): void {
  const { broker } = context;
  const isOpening = request.shareSessionEpoch === OPENING_EPOCH;
  // What a throttled fetch has acquired stays locked, although the client is not told of it.
  const throttle = chargeForFetch('ShareFetch', context, () => ({
    responses: describe(
      context,
      new LeaderHints(context),
      acquired.filter(({ records }) => isOpening || records.length > 0),
    ),
  }));
  const worthTelling = (throttle ? [] : acquired).filter(
    ({ key, errorCode, records }) => isOpening || session.noteAnswer(key, errorCode) || records.length > 0,
  );
  // Kafka trips over the missing name, after it has acquired records from the other topics.
  if (worthTelling.some(({ errorCode }) => errorCode === Errors.UNKNOWN_TOPIC_ID)) {
    context.respond({ errorCode: Errors.UNKNOWN_SERVER_ERROR });
    return;
  }
  const answers = new Map<
    string,
    Acquisition & { acknowledgeErrorCode?: number; acknowledgeErrorMessage?: string | null }
  >(worthTelling.map((acquisition) => [coordinatorKey(acquisition.key), acquisition]));
  for (const { key, errorCode, errorMessage } of acknowledged) {
    const acquisition = answers.get(coordinatorKey(key)) ?? nothing(key, Errors.NONE);
    answers.set(coordinatorKey(key), {
      ...acquisition,
      acknowledgeErrorCode: errorCode,
      acknowledgeErrorMessage: errorMessage,
    });
  }
  if (request.shareSessionEpoch === CLOSING_EPOCH) broker.shareSessions.close(session);
  const hints = new LeaderHints(context);
  context.respond({
    acquisitionLockTimeoutMs: broker.host.groupConfig(session.member.groupId).get('share.record.lock.duration.ms'),
    responses: describe(context, hints, [...answers.values()]),
    nodeEndpoints: hints.nodeEndpoints(),
    ...slowDown(context, throttle),
  });
}

function describe({ broker }: Context, hints: LeaderHints, answers: readonly Acquisition[]) {
  return responsesOf(broker, hints, answers).map(({ topicId, partitions }) => ({
    topicId,
    partitions: partitions.map((partition) => ({
      ...partition,
      acquiredRecords: partition.acquiredRecords.map(({ deliveryState: _, ...acquired }) => acquired),
    })),
  }));
}
