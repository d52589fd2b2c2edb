import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fileWith, runCommand } from '../support/run-command.js';

const APP = '-- node examples/acks-one/buggy.mjs';

test.for([
  ['', "Give the app's command after --"],
  ['main.js', "Give the app's command after --"],
  ['-- node --import tsx', "Give the app's entry file"],
  ['-- node --watch main.js', "Leave out Node's flag --watch"],
  ['-- node nowhere.js', 'There is no file nowhere.js'],
  ['-- node --env-file README.md', "Give the app's entry file"],
  [`--address broker ${APP}`, '--address: expected such as broker:29092'],
  [`--address db:3306=mysql ${APP}`, '--address: expected such as broker:29092'],
  [`--inputs a=b ${APP}`, 'Did you mean --input?'],
  [`--port 9092 ${APP}`, 'There is no flag --port.'],
  [`--input orders.jsonl ${APP}`, '--input: expected a pair such as orders=orders.jsonl'],
  [`--input orders=nowhere.jsonl ${APP}`, '--input: cannot read nowhere.jsonl: there is no such file.'],
  [`--schema nowhere.sql ${APP}`, '--schema: cannot read'],
  [`--http *.example.com ${APP}`, '--http: expected a host'],
  [`--http localhost ${APP}`, '--http: expected a port after localhost'],
  [`--http a.example.com=nowhere.json ${APP}`, '--http: cannot read nowhere.json'],
  [`--expect once ${APP}`, '--expect: expected exactly-once or at-least-once'],
  [`--faults crash,flood ${APP}`, '--faults: expected'],
  [`--shard 3/2 ${APP}`, '--shard: expected a share'],
  [`--replay kd2:1 ${APP}`, '--replay: '],
  [`--config num.partition=3 ${APP}`, 'Did you mean "num.partitions"?'],
  [`--json README.md/result.json ${APP}`, '--json: cannot write README.md/result.json'],
])('"explore %s" is a mistake', async ([line, message]) => {
  const result = await runCommand('explore', ...line.split(' ').filter(Boolean));
  expect(result).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test.for([
  ['{"stock": 10}', 'line 2: expected a command as redis-cli takes it'],
  ['MULTI', 'line 2: leave MULTI out'],
  ['HSET a b "#" # two words here', 'line 2: Redis would take # for a value'],
  ['blpop jobs 0', 'line 2: blpop may wait for another client'],
  [`SET a ${'b'.repeat(70_000)}`, 'line 2: a command may have up to 65000 bytes'],
])('--redis-data with a bad line (%#) is a mistake', async ([line, message]) => {
  const result = await runCommand('explore', '--redis-data', fileWith(`SET a 1\n${line}`), ...APP.split(' '));
  expect(result).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test('a mistake takes the place of an earlier result', async () => {
  const [json, junit] = [fileWith('{"status": "passed"}'), fileWith('')];
  await runCommand('explore', '--json', json, '--junit', junit, '--', 'node', '<a>&\u0001.js');
  expect(JSON.parse(readFileSync(json, 'utf8'))).toMatchObject({ version: 1, status: 'error', findings: [] });
  expect(readFileSync(junit, 'utf8')).toMatch(
    /errors="1".*<error message="There is no file &#60;a&#62;&#38;\ufffd\.js/s,
  );
});
