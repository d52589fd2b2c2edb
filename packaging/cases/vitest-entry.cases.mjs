import { createRequire } from 'node:module';
import 'kafka-double/vitest';
import { expect, test, vi } from 'vitest';

const mockPayments = () => vi.doMock('./apps/esm/payments.js', () => ({ charge: () => 'mock' }));
createRequire(import.meta.url)('./entry-files.cjs')({ test, expect, mockPayments });
