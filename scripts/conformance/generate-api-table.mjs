// Runs specs/ on the double, and rewrites the table in specs/COVERAGE.md from the requests that reached its brokers.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from '../markdown.mjs';
import { withTable } from './api-table.mjs';
import { specsOnDouble } from './specs-on-double.mjs';

const page = join(repository, 'specs/COVERAGE.md');
const setupFiles = [join(import.meta.dirname, 'record-requests.ts')];
const { vitest, run } = await specsOnDouble({ setupFiles, reporters: ['default'] });

try {
  const { SERVED_APIS } = await vitest.import(join(import.meta.dirname, 'served-apis.ts'));
  const modules = await run([]);
  const files = modules.map((module) => ({
    file: module.relativeModuleId,
    requests: module.meta().requests ?? {},
    source: readFileSync(module.moduleId, 'utf8'),
  }));
  writeFileSync(page, withTable(readFileSync(page, 'utf8'), SERVED_APIS, files));
  console.log('Wrote the table in specs/COVERAGE.md.');
  if (!modules.every((module) => module.ok())) {
    console.error('Some specs failed, so it may lack what they would have sent.');
    process.exitCode = 1;
  }
} finally {
  await vitest.close();
}
