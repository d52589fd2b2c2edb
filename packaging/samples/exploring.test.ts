import { expect, test } from 'vitest';
import { startBilling } from './support/billing.js';

// SAMPLE docs/concepts/exploring.md#exploring
