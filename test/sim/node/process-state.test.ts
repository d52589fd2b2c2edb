import fs from 'node:fs';
import { stdout } from 'node:process';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { fakeProcess } from './support/fake-process.js';

describe('ProcessState', () => {
  test('exits with 0 once it has run out of work', () => {
    const { state, endings } = fakeProcess();
    state.ranOutOfWork();
    expect(endings).toEqual([{ change: 'exited', code: 0 }]);
  });

  test("emits 'beforeExit', and exits when it is next found idle", () => {
    const { state, endings, run } = fakeProcess();
    const heard = [];
    run(() => {
      process.exitCode = 2;
      for (const event of ['beforeExit', 'exit']) process.on(event, (code) => heard.push([event, code]));
    });
    state.ranOutOfWork();
    expect(endings).toEqual([]);
    state.ranOutOfWork();
    expect(heard).toEqual([
      ['beforeExit', 2],
      ['exit', 2],
    ]);
    expect(endings).toMatchObject([{ change: 'threw', code: 2, reason: 'billing exited with code 2' }]);
  });

  test("emits 'exit' for an uncaught error, and not for a signal", () => {
    const heard = [];
    const [failing, killed] = [fakeProcess(), fakeProcess()];
    for (const { run } of [failing, killed]) run(() => process.on('exit', (code) => heard.push(code)));
    failing.run(() => JSON.parse('boom'));
    killed.state.signals.raise('SIGINT');
    expect([heard, failing.endings[0].code, killed.endings]).toEqual([
      [1],
      1,
      [{ change: 'exited', code: null, reason: 'SIGINT' }],
    ]);
  });

  test('has the file and the arguments in argv', () => {
    const { state } = fakeProcess({ file: '/srv/main.js', args: ['-v'] });
    expect(state.argv).toEqual([process.execPath, '/srv/main.js', '-v']);
  });
});

describe('output', () => {
  test.for([
    ['console.log', () => console.log('%s', 'hé')],
    ['console.error', () => console.error('hé')],
    ['process.stderr', () => process.stderr.write('hé\n')],
    ['a named import', () => stdout.write('hé\n')],
    ['a pipeline', () => pipeline(Readable.from(['h', 'é\n']), process.stdout)],
    ['fs.writeSync', () => fs.writeSync(1, 'hé\n')],
    ['fs.write', () => promisify(fs.write)(2, Buffer.from('-hé\n-'), 1, 4)],
    ['fs.writevSync', () => fs.writevSync(1, [Buffer.from('h'), Buffer.from('é\n')])],
    ['bytes that split a character', () => [...Buffer.from('hé\n')].map((byte) => fs.writeSync(1, Buffer.of(byte)))],
  ])('keeps what goes through %s', async ([, write]) => {
    const { state, evaluate } = fakeProcess();
    await evaluate(write);
    expect(state.output).toBe('hé\n');
  });

  test('keeps only the last whole lines, and nothing from after death', () => {
    const { state, run } = fakeProcess();
    run(() => {
      for (let line = 0; line < 10_000; line++) console.log(`line ${line}`);
    });
    state.exit(0);
    run(() => console.log('late'));
    expect([state.output.slice(0, 10), state.output.slice(-10)]).toEqual(['line 8362\n', 'line 9999\n']);
  });

  test('of a logger that outlives a start goes to the start that writes', () => {
    const [first, second] = [fakeProcess(), fakeProcess()];
    const stream = first.evaluate(() => process.stdout);
    second.run(() => stream.write('second'));
    expect([first.state.output, second.state.output]).toEqual(['', 'second']);
  });

  test("is seen by the test's spy", () => {
    const { state, run } = fakeProcess();
    const log = vi.spyOn(console, 'log');
    onTestFinished(() => log.mockRestore());
    run(() => console.log('paid', 1));
    expect([log.mock.calls, state.output]).toEqual([[['paid', 1]], 'paid 1\n']);
  });

  test.for([
    ['1', '[billing] a\n[billing] bc\n'],
    ['', ''],
  ])('under KAFKA_DOUBLE_OUTPUT="%s" prints %j', ([setting, expected]) => {
    vi.stubEnv('KAFKA_DOUBLE_OUTPUT', setting);
    const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
    onTestFinished(() => void vi.unstubAllEnvs().restoreAllMocks());
    fakeProcess().run(() => ['a\nb', 'c\n'].map((text) => process.stdout.write(text)));
    expect(write.mock.calls.join('')).toBe(expected);
  });
});
