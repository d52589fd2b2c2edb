import type { FaultControl } from '../../api/views.js';
import type { Interception } from '../../intercept/operation.js';
import type { Trace } from '../findings/trace.js';
import type { PointFinder } from '../points/point-finder.js';

/** Sees each operation of a process before anything else does. True if it has taken charge of it. */
export type Filter = (at: Interception, proceed: () => void) => boolean;

/** What a fault needs of its run. */
export interface FaultHost {
  readonly control: FaultControl;
  readonly finder: Pick<PointFinder, 'groupOf' | 'sessionMsOf'>;
  readonly trace: Pick<Trace, 'callRefused'>;
  /** For a fault that goes beyond one operation. Returns what ends it. */
  intercept(filter: Filter): () => void;
  /** Lets a fault last so long. No wait counts that time. */
  last(ms: number): Promise<void>;
}
