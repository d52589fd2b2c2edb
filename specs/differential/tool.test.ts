import { readFileSync } from 'node:fs';
import { startKafka } from 'kafka-double';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parseAddress } from '../../src/base/address.js';
import { main } from './cli.js';
import { EXPLAINED } from './explained.js';
import { describeFinding } from './report.js';
import { runDifferential } from './run.js';
import { SETTINGS } from './settings.js';
import { shrink } from './shrink.js';
import { meetJudge } from './sides/judge.js';
import { THEMES } from './themes.js';

/** A second double, over TCP, takes Kafka's place. Fault rules make it differ. */
async function standIn(config = SETTINGS) {
  const kafka = await startKafka({ config, clock: 'real', historyLimit: 1 });
  onTestFinished(() => kafka.stop());
  return kafka;
}

const judgeOf = (kafka) => meetJudge(parseAddress(kafka.brokers[0]));
const on = (name) => ({ seed: 1, requests: 1, patienceMs: 0, themes: THEMES.filter((theme) => theme.name === name) });

async function runCommand(...args) {
  const lines = [];
  return { code: await main(args, (line) => lines.push(line)), output: lines.join('\n') };
}

describe('a comparison', () => {
  test('finds none between equals, after a tour of every version of every API', async () => {
    const judge = await judgeOf(await standIn());
    const { findings, coverage } = await runDifferential(judge, { seed: 1, requests: 1_000 });
    expect([...findings.values()].map((finding) => describeFinding(finding))).toEqual([]);
    expect(coverage.versions).toContain('Produce v0');
    expect(coverage.missed).toEqual([]);
  });

  test('shrinks a difference to the steps that it needs, and its replay finds it again', async () => {
    const kafka = await standIn();
    const judge = await judgeOf(kafka);
    const succeeds = (_, response) => response.errorCode === 0;
    kafka.onResponse('AddOffsetsToTxn', { where: succeeds, times: Number.POSITIVE_INFINITY }).fail('INVALID_TXN_STATE');
    const options = on('transactions of the first protocol');

    const [finding, ...others] = (await runDifferential(judge, options)).findings.values();
    expect(others).toEqual([]);
    expect(finding.steps.map(({ move }) => move.api)).toEqual(['InitProducerId', 'AddOffsetsToTxn']);
    const steps = finding.steps.map(({ index }) => index);
    const text = describeFinding(finding);
    expect(text).toMatch(/^> \w: AddOffsetsToTxn v\d .* producerId: '<producer #1>', .* → INVALID_TXN_STATE$/m);
    expect(text).toContain("AddOffsetsToTxn.errorCode\n    double: 'NONE'\n    Kafka:  'INVALID_TXN_STATE'");
    expect(text).toContain(`npm run differential -- --seed 1 --sequence 0 --steps ${steps}`);

    const replayed = await runDifferential(judge, { ...options, replay: { sequence: 0, steps } });
    expect(replayed.coverage.requests).toBe(2);
    expect([...replayed.findings.keys()]).toEqual(['AddOffsetsToTxn.errorCode NONE INVALID_TXN_STATE']);
  });

  test('takes a closed connection for an answer', async () => {
    const kafka = await standIn();
    const judge = await judgeOf(kafka);
    kafka.onRequest('DeleteRecords', { times: Number.POSITIVE_INFINITY }).disconnect();
    const [finding] = (await runDifferential(judge, { ...on('idempotence'), shrinks: false })).findings.values();
    expect(finding.result.difference).toMatchObject({ field: 'DeleteRecords', kafka: 'the connection closed' });
  });

  test('sets aside a difference that does not come back', async () => {
    const kafka = await standIn();
    const judge = await judgeOf(kafka);
    kafka.onRequest('DeleteRecords').disconnect();
    const { findings, unrepeated } = await runDifferential(judge, on('idempotence'));
    expect(findings.size).toBe(0);
    expect(unrepeated).toMatchObject([{ kind: 'DeleteRecords' }]);
  });
});

test('shrinking leaves no step that can go', async () => {
  const steps = Array.from({ length: 70 }, (_, index) => index);
  const fails = async (some) => [3, 41].every((step) => some.includes(step)) && some.some((step) => step > 60);
  expect((await shrink(steps, true, fails)).steps).toEqual([3, 41, expect.toSatisfy((step) => step > 60)]);
});

describe('the command', () => {
  test('exits with 0 on agreement, and with 1 and a replay line on a difference', async () => {
    const kafka = await standIn();
    const args = ['--sequence', '0', '--steps', '0', '--target', kafka.brokers[0]];
    expect(await runCommand(...args)).toEqual({
      code: 0,
      output: expect.stringContaining('Unexplained differences: 0.'),
    });
    kafka.onRequest('CreateTopics', { clientId: 'x', times: Number.POSITIVE_INFINITY }).fail('POLICY_VIOLATION');
    expect(await runCommand(...args)).toEqual({
      code: 1,
      output: expect.stringContaining(`--seed 1 ${args.join(' ')}`),
    });
  });

  test('refuses to replay a step that the sequence lacks', async () => {
    const kafka = await standIn();
    const outcome = await runCommand('--sequence', '3', '--steps', '0,9999', '--target', kafka.brokers[0]);
    expect(outcome).toEqual({ code: 2, output: 'Sequence 3 of seed 1 has no step 9999.' });
  });

  test('names the settings that a target lacks', async () => {
    const kafka = await standIn({ ...SETTINGS, 'offsets.topic.num.partitions': '2' });
    const output = 'The target needs these settings:\noffsets.topic.num.partitions=1';
    expect(await runCommand('--target', kafka.brokers[0])).toEqual({ code: 2, output });
  });

  test.for([
    [['--requests', 'many'], '--requests must be a whole number from 1 up, not "many".'],
    [['--target', 'nowhere'], '--target must be host:port, not "nowhere".'],
    [['--steps', '1,2'], '--steps needs --sequence.'],
    [['--colour'], 'Usage: npm run differential'],
  ])('refuses %j', async ([args, message]) => {
    expect(await runCommand(...args)).toEqual({ code: 2, output: expect.stringContaining(message) });
  });
});

test.for(EXPLAINED)('the README explains: $name', ({ name }) => {
  expect(readFileSync(new URL('README.md', import.meta.url), 'utf8')).toContain(`| ${name} |`);
});
