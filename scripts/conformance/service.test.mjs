import { execFile } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startKafka } from 'kafka-double';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryDirectory } from '../../test/targets/real/support/temporary-directory.js';

function conformance(...words) {
  const script = join(import.meta.dirname, '../conformance.mjs');
  return new Promise((resolve) => {
    execFile(process.execPath, [script, ...words], (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });
}

test('a service with one broker, whose id is 0, passes what applies to it', async () => {
  const kafka = await startKafka({ brokers: [0], clock: 'real' });
  onTestFinished(() => kafka.stop());
  const directory = temporaryDirectory();
  const files = ['specs/topics/create.spec', 'specs/replication/controller.spec'];

  const { status, stdout } = await conformance(kafka.brokers[0], '--report', directory, ...files);

  const { brokerIds, specs } = JSON.parse(readFileSync(join(directory, 'report.json'), 'utf8'));
  expect(brokerIds).toEqual([0]);
  expect(new Set(specs.map(({ outcome, detail }) => detail ?? outcome))).toEqual(
    new Set([
      'passed',
      'It needs 2 brokers, and the cluster has 1.',
      'It needs exactly 3 brokers, and the cluster has 1.',
      'It needs a cluster of its own, to configure or to break.',
    ]),
  );
  expect(stdout).toContain('Every spec that applies passed');
  expect(status).toBe(0);
});

test('a bad address is refused, and no earlier report is left to stand for it', async () => {
  const directory = temporaryDirectory();
  writeFileSync(join(directory, 'report.json'), '{ "ok": true }');

  const { status, stderr } = await conformance('kafka://127.0.0.1', '--report', directory, 'specs/topics/create.spec');

  expect(stderr).toContain('"kafka://127.0.0.1" is neither host:port nor');
  expect(existsSync(join(directory, 'report.json'))).toBe(false);
  expect(status).toBe(2);
});

test('a report that cannot be written is refused before any spec runs', async () => {
  const file = join(temporaryDirectory(), 'taken');
  writeFileSync(file, '');

  const { status, stderr } = await conformance('--report', file);

  expect(stderr).toContain('cannot be used as a directory');
  expect(status).toBe(2);
});

test.for([
  [1, 0, 'passed', 'PASSED ONLY AT THE SECOND TRY'],
  [2, 1, 'failed', 'FAILED TWICE'],
])('a service that differs %i of 2 times gives the exit code %i', async ([times, code, outcome, label]) => {
  const kafka = await startKafka({ clock: 'real' });
  onTestFinished(() => kafka.stop());
  kafka.onRequest('DescribeAcls', { times }).fail('UNKNOWN_SERVER_ERROR');
  const directory = temporaryDirectory();

  const { status, stdout } = await conformance(kafka.brokers[0], '--report', directory, 'specs/security/acls-disabled');

  const { specs } = JSON.parse(readFileSync(join(directory, 'report.json'), 'utf8'));
  expect(specs).toMatchObject([{ outcome, firstFailure: expect.stringContaining('UNKNOWN_SERVER_ERROR') }]);
  expect(stdout).toContain(`${label} specs/security/acls-disabled.spec.ts > without an authorizer`);
  expect(status).toBe(code);
});
