import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { OwnWorkersFirst, sharedWorkers } from './scripts/vitest/shared-workers.mjs';

const source = (path: string) => fileURLToPath(new URL(path, import.meta.url));

// Specs and examples import the package by name, as users do.
const alias = [
  { find: /^kafka-double$/, replacement: source('./src/index.ts') },
  { find: /^kafka-double\/vitest$/, replacement: source('./matchers/runners/vitest.mts') },
  { find: /^kafka-double\/matchers$/, replacement: source('./matchers/index.ts') },
];
const CONFLUENT = '@confluentinc/kafka-javascript';

const onRealKafka = (process.env.KAFKA_DOUBLE_TARGET || 'double') !== 'double';
// Under NODE_ENV=test kafkajs retries far more than it does for its users.
const env = { NODE_ENV: 'production', KAFKAJS_NO_PARTITIONER_WARNING: '1' };
// Each of Confluent's consumers keeps a pool thread busy, and specs run many at once. Workers inherit this.
process.env.UV_THREADPOOL_SIZE ??= '32';
const experimental = { fsModuleCache: true };

export default defineConfig({
  test: {
    experimental,
    maxWorkers: onRealKafka ? 3 : 2,
    sequence: { sequencer: OwnWorkersFirst },
    projects: [
      {
        resolve: { alias },
        test: {
          experimental,
          ...sharedWorkers,
          name: 'unit',
          include: ['{test,matchers,scripts}/**/*.test.{ts,mts,mjs}', 'specs/{differential,registry}/*.test.ts'],
          exclude: ['**/*.real.test.*', '**/node_modules/**'],
          env: { ...env, KAFKA_DOUBLE_TARGET: 'double', KAFKA_DOUBLE_TIMELINES: 'off' },
          testTimeout: 120_000,
        },
      },
      {
        resolve: { alias },
        test: {
          experimental,
          ...sharedWorkers,
          name: 'specs',
          include: ['specs/**/*.spec.ts'],
          exclude: ['**/node_modules/**'],
          globalSetup: ['specs/support/global-setup.ts'],
          setupFiles: ['specs/support/follow-tests.ts'],
          env,
          maxConcurrency: 8,
          testTimeout: 240_000,
          hookTimeout: 240_000,
        },
      },
      {
        resolve: { alias: [...alias, { find: CONFLUENT, replacement: source(`./specs/node_modules/${CONFLUENT}`) }] },
        test: {
          experimental,
          name: 'examples',
          include: ['examples/*/*.test.{mjs,ts}'],
          // Loading and warming up the broker would otherwise cost as much as a lesson.
          isolate: false,
          exclude: ['**/*.real.test.*'],
          env: { ...env, KAFKA_DOUBLE_TARGET: 'double' },
          testTimeout: 240_000,
        },
      },
      {
        resolve: { alias },
        test: {
          experimental,
          name: 'real',
          include: ['{test,matchers,scripts,examples}/**/*.real.test.{ts,mts,mjs}', 'specs/*/*.real.test.ts'],
          env,
          testTimeout: 300_000,
          hookTimeout: 300_000,
        },
      },
    ],
  },
});
