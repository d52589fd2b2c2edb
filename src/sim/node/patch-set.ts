import { SplitProperty } from './split-property.js';
import type { StandIn } from './wrappers.js';

/** What one part of Node needs, to tell processes apart. */
export interface PatchSet {
  /** They outlive the clusters. */
  readonly standIns: readonly Pick<StandIn, 'install'>[];
  /** Looked at whenever someone else's code is about to run, so there must be few. */
  readonly watched?: readonly SplitProperty[];
  /** Looked at only while a watched one is replaced, as fake timers replace many at once. */
  readonly watchedWithOthers?: readonly SplitProperty[];
  /** Accessors for as long as a cluster lives. */
  readonly accessors?: readonly SplitProperty[];
}

/** A process gets the stand-in, whatever the test has put in its place. */
export function shielded({ owner, key, value }: Pick<StandIn, 'owner' | 'key' | 'value'>): SplitProperty {
  return SplitProperty.for(owner, key, { standIn: value, inside: () => value });
}
