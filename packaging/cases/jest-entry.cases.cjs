const mockPayments = () => jest.doMock('./apps/esm/payments.js', () => ({ charge: () => 'mock' }));
require('./entry-files.cjs')({ test, expect, mockPayments });
