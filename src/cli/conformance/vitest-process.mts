// The program that runs the bundled specs. It is a process of its own, since Vitest takes over signals and the exit code.
import { dirname } from 'node:path';
import { startVitest, type Vitest } from 'vitest/node';
import type { RunMessage, SpecRun } from './spec-run.js';
import { type Module, resultsReader, type Test, verdictOn } from './vitest-results.js';

const root = dirname(String(process.argv[1]));

function tell(message: RunMessage): Promise<void> {
  return new Promise((sent) => process.send?.(message, undefined, undefined, () => sent()));
}

async function run({ files, namePattern, bail, workers, target }: SpecRun): Promise<void> {
  const { fileOf, specsOf, resultsOf } = resultsReader(root, namePattern);
  const isLaunched = typeof target === 'string';
  process.env.KAFKA_DOUBLE_TARGET = isLaunched ? target : '';
  // Each of Confluent's consumers keeps a pool thread busy, and specs run many at once.
  process.env.UV_THREADPOOL_SIZE ??= '32';
  let failures = 0;
  let cancel = () => {};
  const reporter = {
    onInit(vitest: Vitest) {
      cancel = () => void vitest.cancelCurrentRun('test-failure');
    },
    // Vitest's own `bail` would also count a spec that failed because it does not apply.
    onTestCaseResult(test: Test) {
      if (verdictOn(test).outcome === 'failed' && ++failures === bail) cancel();
    },
    onTestModuleEnd: (module: Module) => tell({ file: fileOf(module), specs: specsOf(module) }),
    onTestRunEnd: (...all: Parameters<typeof resultsOf>) => tell({ results: resultsOf(...all) }),
  };
  const vitest = await startVitest('test', [], {
    root,
    config: false,
    watch: false,
    cache: false,
    silent: true,
    reporters: [reporter],
    include: files.map((file) => file.replace(/\.ts$/, '.mjs')),
    exclude: [],
    // They are built already, so Node loads them as they are.
    server: { deps: { external: [/\.m?js$/] } },
    ...(isLaunched ? { globalSetup: ['specs/support/global-setup.mjs'] } : { provide: { service: target } }),
    // Under NODE_ENV=test kafkajs retries far more than it does for its users.
    env: { NODE_ENV: 'production', KAFKAJS_NO_PARTITIONER_WARNING: '1' },
    ...(namePattern && { testNamePattern: namePattern }),
    maxWorkers: workers,
    maxConcurrency: 8,
    testTimeout: 240_000,
    hookTimeout: 240_000,
  });
  await vitest.close();
}

process.on('disconnect', () => process.exit());
process.once('message', (message: SpecRun) =>
  run(message)
    .catch((error) => console.error(error instanceof Error ? error.message : error))
    .finally(() => process.exit()),
);
