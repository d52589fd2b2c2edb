import type { GroupConfig } from '../config/group-config.js';
import { parseOffsetReset } from '../config/offset-reset.js';
import type { Replica } from '../replication/replica.js';

/** Where `share.auto.offset.reset` puts a group, or `undefined` if the log has no such place yet. */
export function resetOffset({ node, log, leadership }: Replica, config: GroupConfig): number | undefined {
  const reset = parseOffsetReset(config.get('share.auto.offset.reset'));
  if (reset === 'earliest') return log.logStartOffset;
  // A new leader's high watermark may still be behind the last one's.
  if (typeof reset !== 'number')
    return leadership && leadership.epochStartOffset <= log.highWatermark ? log.highWatermark : undefined;
  const offset = log.offsetForTimestamp(node.clock.now() - reset)?.offset;
  return offset !== undefined && offset < log.highWatermark ? offset : undefined;
}
