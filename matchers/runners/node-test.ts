import { followTests } from './support/node-test-evidence.js';

export { expect } from './support/plain-expect.js';

// A scenario's file imports this in a worker too, where no test runs.
if (!process.env.KAFKA_DOUBLE_WORKER) followTests();
