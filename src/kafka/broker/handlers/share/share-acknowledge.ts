import { CLOSING_EPOCH } from '../../../cluster/share/share-sessions.js';
import type { Handler } from '../../handler.js';
import { LeaderHints } from '../logs/leader-hints.js';
import { acknowledgeAll, responsesOf, senderOf } from './requests.js';

export const handleShareAcknowledge: Handler<'ShareAcknowledge'> = (request, context) => {
  const { broker } = context;
  const member = senderOf(request, context);
  if (typeof member === 'number') return context.respond({ errorCode: member });
  const session = broker.shareSessions.resume(member, request.shareSessionEpoch);
  if (typeof session === 'number') return context.respond({ errorCode: session });
  acknowledgeAll(context, member, request, (results) => {
    if (request.shareSessionEpoch === CLOSING_EPOCH) broker.shareSessions.close(session);
    const hints = new LeaderHints(context);
    context.respond({
      acquisitionLockTimeoutMs: broker.host.groupConfig(member.groupId).get('share.record.lock.duration.ms'),
      responses: responsesOf(broker, hints, results),
      nodeEndpoints: hints.nodeEndpoints(),
    });
  });
};
