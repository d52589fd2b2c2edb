import type { Owner } from '../../base/clock.js';
import type { Wire, WireListener } from './wire.js';

/** A server on loopback that is no broker, and that simulated processes reach in memory all the same. */
export type Service = (wire: Wire, process: Owner & { readonly name: string }) => WireListener;
