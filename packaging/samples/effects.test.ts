import { explore } from 'kafka-double';
import { test } from 'vitest';
import { startBilling } from './support/billing.js';

test('a correct app passes with no assertion', { timeout: 240_000 }, async () => {
  // SAMPLE docs/concepts/effects.md#comparing-effects
});
