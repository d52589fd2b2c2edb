import { InvalidOptionError } from '../../../base/errors.js';
import type { Settings } from '../config/setting.js';
import type { Replica } from './replica.js';

const RACK_AWARE_SELECTOR = 'org.apache.kafka.common.replica.RackAwareReplicaSelector';

/** The setting names a Java class, and the model knows only the one that Kafka comes with. */
export function checkReplicaSelector({ 'replica.selector.class': selector }: Settings): void {
  if (selector === undefined || selector === RACK_AWARE_SELECTOR) return;
  throw new InvalidOptionError('config', `"replica.selector.class" must be ${RACK_AWARE_SELECTOR}, not "${selector}".`);
}

/** The follower that a leader sends a consumer to (KIP-392): one in the consumer's rack, unless the leader is. */
export function nearestFollower(
  { node, leadership }: Replica,
  rack: string | undefined,
  offset: number,
): number | undefined {
  if (!rack || node.config.get('replica.selector.class') !== RACK_AWARE_SELECTOR) return undefined;
  const inRack = (id: number) => node.metadata.liveBroker(id)?.rack === rack;
  return inRack(node.id) ? undefined : leadership?.followersWith(offset).find(inRack);
}
