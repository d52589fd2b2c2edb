import { oncePerThread } from '../node/host-realm.js';

/** Grows whenever code outside any process dials a real server, or writes to one. */
export const testTraffic = oncePerThread('test-traffic', () => ({ count: 0 }));
