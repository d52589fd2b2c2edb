import type { ShareStateClient } from '../../share/state/persister.js';
import type { GroupCoordinator } from '../group-coordinator.js';

/** A broker that coordinates share groups, and keeps their state at the share coordinators in step. */
export interface ShareGroupHost extends ShareStateClient {
  readonly groups: Pick<GroupCoordinator, 'read' | 'write'>;
}
