import { comparePosition, truncationPoint } from './divergence.js';
import type { Replica } from './replica.js';

/**
 * Fetches until the follower has all that its leader has. Tells whether the leader answered. The high watermark comes
 * only with an answer, so the follower hears that its last records are committed when its next poll ends.
 */
export function catchUp(follower: Replica, hasPollEnded: boolean): boolean {
  const { node, log } = follower;
  const leader = reachLeader(follower);
  if (!leader?.leadership) return false;

  dropDivergedTail(follower, leader);
  const { logStartOffset, logEndOffset, highWatermark } = log;
  if (logEndOffset < leader.log.logStartOffset) log.restartAt(leader.log.logStartOffset);
  if (logEndOffset < leader.log.logEndOffset) {
    for (const batch of leader.log.batchesFrom(logEndOffset)) log.appendAsFollower(batch);
  }
  const hasNews = log.logEndOffset !== logEndOffset || logStartOffset < leader.log.logStartOffset;
  // Consumers that read from followers must not depend on a manual clock being moved.
  if (hasNews || hasPollEnded || node.config.get('replica.selector.class'))
    log.setHighWatermark(leader.log.highWatermark);
  leader.leadership.followerFetched(node.id, node.lifecycle.brokerEpoch ?? -1, log.logEndOffset);
  if (log.highWatermark < Math.min(leader.log.highWatermark, log.logEndOffset)) follower.awaitEndOfPoll();
  log.deleteBefore(Math.min(leader.log.logStartOffset, log.highWatermark));
  leader.leadership.followerStartsAt(node.id, log.logStartOffset);
  const moved = log.logStartOffset !== logStartOffset || log.logEndOffset !== logEndOffset;
  if (moved || log.highWatermark !== highWatermark) follower.changed.raise();
  return true;
}

/** The leader's replica, if the fetch gets there and both brokers are in the same epoch. */
function reachLeader({ node, topic, partition, state }: Replica): Replica | undefined {
  const { interconnect } = node;
  if (node.replicas.incoming.has(topic.id, partition)) return undefined;
  const peer = interconnect.node(state.leader);
  if (!peer?.serving || interconnect.fetchesBlockedSince(node.id, state.leader) !== undefined) return undefined;
  const leader = peer.replicas.findById(topic.id, partition);
  return leader?.state.leaderEpoch === state.leaderEpoch && leader.state.replicas.includes(node.id)
    ? leader
    : undefined;
}

function dropDivergedTail(follower: Replica, leader: Replica): void {
  const { node, topic, partition, log } = follower;
  const from = log.logEndOffset;
  for (;;) {
    const fetchOffset = log.logEndOffset;
    const lastFetchedEpoch = fetchOffset > log.logStartOffset ? (log.epochAt(fetchOffset - 1) ?? -1) : -1;
    const verdict = comparePosition(leader.log, { fetchOffset, lastFetchedEpoch });
    if (verdict === 'agrees') break;
    log.truncateTo(verdict === 'out of range' ? leader.log.logEndOffset : truncationPoint(log, verdict));
    if (log.logEndOffset === fetchOffset) break;
  }
  if (log.logEndOffset === from) return;
  node.environment.emit({
    type: 'truncation',
    broker: node.id,
    topic: topic.name,
    partition,
    from,
    to: log.logEndOffset,
  });
  follower.changed.raise();
}
