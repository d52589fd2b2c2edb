import { beforeEach } from 'vitest';
import { follow } from '../../matchers/runners/support/vitest-evidence.mjs';

// Files share workers, where kafka-double/vitest loads only once. Each needs this hook to leave a failure's timeline.
beforeEach(({ task, signal, onTestFinished }) => follow({ task, signal, onTestFinished }));
