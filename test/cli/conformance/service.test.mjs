import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startKafka } from 'kafka-double';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { bundle } from '../../../scripts/build/bundle.mjs';
import { repository } from '../../../scripts/markdown.mjs';
import { UNSTEADY_SPECS } from '../../../src/cli/conformance/unsteady-specs.js';
import { temporaryDirectory } from '../support/run-command.js';

let built;
beforeAll(async () => {
  // From there it finds Vitest and kafkajs.
  const cache = join(repository, 'node_modules', '.cache');
  mkdirSync(cache, { recursive: true });
  built = mkdtempSync(join(cache, 'kafka-double-conformance-'));
  await bundle(join(built, 'dist'));
}, 120_000);
afterAll(() => rmSync(built, { recursive: true }));

function conformance(words, cwd = temporaryDirectory()) {
  const command = [join(built, 'dist/src/cli/bin.js'), 'conformance', ...words];
  const json = join(cwd, 'conformance-report', 'report.json');
  return new Promise((resolve) => {
    execFile(process.execPath, command, { cwd }, (error, stdout, stderr) => {
      const report = existsSync(json) ? JSON.parse(readFileSync(json, 'utf8')) : undefined;
      resolve({ status: error?.code ?? 0, stdout, stderr, report });
    });
  });
}

async function service(options) {
  const kafka = await startKafka({ clock: 'real', ...options });
  onTestFinished(() => kafka.stop());
  return kafka;
}

test('a service with one broker, whose id is 0, passes what applies to it', async () => {
  const kafka = await service({ brokers: [0] });
  const files = ['specs/topics/create.spec', ...UNSTEADY_SPECS.flatMap(({ specs }) => Object.keys(specs))];

  const { status, stdout, report } = await conformance([kafka.brokers[0], '--disposable', ...files]);

  expect(report.brokerIds).toEqual([0]);
  expect(new Set(report.specs.map(({ outcome, detail }) => detail ?? outcome))).toEqual(
    new Set([
      'passed',
      'It needs 2 brokers, and the cluster has 1.',
      'It needs 3 brokers, and the cluster has 1.',
      'It needs exactly 3 brokers, and the cluster has 1.',
      'It needs a cluster of its own, to configure or to break.',
      'It needs one static controller, and could change another quorum.',
      'It was skipped, since the client @confluentinc/kafka-javascript is not installed.',
    ]),
  );
  expect(stdout).toContain('Every spec that applies passed');
  expect(status).toBe(0);

  // A spec that is renamed must be renamed in the list too.
  const listed = UNSTEADY_SPECS.flatMap(({ specs }) => Object.entries(specs));
  const isSpec = (file, name) => report.specs.some((spec) => spec.file === file && spec.name === name);
  expect(listed.flatMap(([file, names]) => names.filter((name) => !isSpec(file, name)))).toEqual([]);
});

test('a difference gives 1, and only a listed spec gets a second try', async () => {
  const kafka = await service();
  kafka.onRequest('CreateAcls').fail('UNKNOWN_SERVER_ERROR');
  kafka
    .onRequest('Metadata', { clientId: 'raw', where: ({ topics }) => topics?.[0]?.name.startsWith('fresh-') })
    .disconnect();
  const words = ['acls-disabled', 'topics/metadata', '-t', 'without an authorizer|takes a moment'];

  const { status, stdout, report } = await conformance([kafka.brokers[0], ...words]);

  expect(report.specs.map(({ outcome, firstFailure }) => [outcome, firstFailure])).toEqual([
    ['failed', undefined],
    ['passed', 'The connection closed'],
  ]);
  expect(stdout).toContain('FAILED specs/security/acls-disabled.spec.ts > without an authorizer');
  expect(status).toBe(1);
});

test.for([
  [['kafka://me:secret@127.0.0.1'], '"kafka://…@127.0.0.1" is neither host:port nor'],
  [['localhost', 'specs/eos'], '"localhost" is neither'],
  [['127.0.0.1:1', '127.0.0.1:2'], 'with a comma'],
  [['--tls'], '--tls is for a cluster that is running'],
  [['-t', '('], '--name: expected a regular expression'],
  [[], 'KAFKA_DOUBLE_TARGET is "double", but conformance needs real, container, jvm or host:port'],
])('%j is a mistake, and no earlier report is left to stand for it', async ([words, message]) => {
  const directory = temporaryDirectory();
  mkdirSync(join(directory, 'conformance-report'));
  writeFileSync(join(directory, 'conformance-report', 'report.json'), '{ "ok": true }');
  expect(await conformance(words, directory)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
    report: undefined,
  });
});

test('a report that cannot be written is refused before any spec runs', async () => {
  const directory = temporaryDirectory();
  writeFileSync(join(directory, 'taken'), '');
  const { status, stderr } = await conformance(['--report', 'taken'], directory);
  expect([status, stderr]).toEqual([2, expect.stringContaining('cannot be used as a directory')]);
});
