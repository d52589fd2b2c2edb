import { describe, expect, test } from 'vitest';
import { ConnectionCalls } from '../../../src/sim/net/calls/connection-calls.js';

const bytes = (text) => Buffer.from(text, 'latin1');
const int32 = (value) => Buffer.from([value >> 24, value >> 16, value >> 8, value]).toString('latin1');
const message = (type, body = '') => type + int32(body.length + 4) + body;
const command = (...words) => `*${words.length}\r\n${words.map((word) => `$${word.length}\r\n${word}\r\n`).join('')}`;

const GET = 'GET /a?token=secret HTTP/1.1\r\nhost: x\r\n\r\n';
const OK = 'HTTP/1.1 200 OK\r\n';
const READY = message('Z', 'I');
const ROWS = message('T', 'ZZZZZ') + message('D', READY) + message('C', 'SELECT 1\0');
const EXTENDED = ['P', 'B', 'D', 'E'].map((type) => message(type, 'xx')).join('');

function after(request, answer = '') {
  const calls = new ConnectionCalls();
  calls.sent(bytes(request));
  if (answer) calls.received(bytes(answer));
  return calls;
}

test.for([
  ['HTTP with a length', GET, `${OK}Content-Length: 5\r\n\r\nhello`],
  [
    'HTTP in chunks, with a trailer',
    GET,
    `${OK}Transfer-Encoding: chunked\r\n\r\n5;x\r\n0\r\n\r\n\r\n0\r\nA: b\r\n\r\n`,
  ],
  ['HTTP after 100 Continue', GET, `HTTP/1.1 100 Continue\r\n\r\n${OK}content-length: 0\r\n\r\n`],
  ['HTTP without a body', GET, 'HTTP/1.1 204 No Content\r\n\r\n'],
  ['HEAD', GET.replace('GET', 'HEAD'), `${OK}Content-Length: 500\r\n\r\n`],
  ['a start of PostgreSQL', `${int32(9)}${int32(196_608)}\0`, message('R', int32(0)) + READY],
  ['a request for TLS', int32(8) + int32(80_877_103), 'S'],
  ['a simple query', message('Q', 'select 1\0'), ROWS + READY],
  ['two extended queries', (EXTENDED + message('S')).repeat(2), (ROWS + READY).repeat(2)],
  ['a flushed query', EXTENDED + message('H'), message('1') + ROWS],
  ['a flushed query that fails', EXTENDED + message('H'), message('E', 'oops')],
  ['a Redis string', command('GET', 'a'), '$22\r\n+OK\r\n+OK\r\n+OK\r\n+OK\r\nxx\r\n'],
  ['a Redis pipeline', command('MULTI') + command('GET', 'a') + command('EXEC'), '+OK\r\n+QUEUED\r\n*1\r\n$-1\r\n'],
  ['a RESP 3 map after a push', command('HGETALL', 'a'), '>2\r\n$7\r\nmessage\r\n:1\r\n%1\r\n+a\r\n~2\r\n#t\r\n_\r\n'],
])('the answer is whole at its last byte and no sooner: %s', ([, request, answer]) => {
  const calls = after(request);
  const wasPending = [...answer].map((character) => {
    const isPending = calls.pending !== undefined;
    calls.received(bytes(character));
    return isPending;
  });
  expect([wasPending.includes(false), calls.pending, calls.isPlain]).toEqual([false, undefined, false]);
  expect(after(request, answer).pending).toBeUndefined();
});

test('a call is named without its query or its values', () => {
  const names = [GET, command('AUTH', 'secret')].map((request) => after(request).pending.name);
  expect(names).toEqual(['the answer to GET /a', 'Redis to answer AUTH']);
});

describe('no answer is owed, and the server may speak at any time,', () => {
  test.for([
    ['in a stream of events', GET, `${OK}content-type: text/event-stream\r\n\r\n`],
    ['after an upgrade', GET, 'HTTP/1.1 101 Switching Protocols\r\n\r\n\x81\x00'],
    ['after LISTEN', message('Q', 'listen a\0'), message('C', 'LISTEN\0') + READY],
    ['in a wait for an advisory lock', message('Q', 'select pg_advisory_lock(1)\0'), ''],
    ['in a blocking pop', command('BLPOP', 'a', '0'), ''],
    ['in a blocking read of a stream', command('XREADGROUP', 'GROUP', 'g', 'c', 'BLOCK', '0', 'STREAMS', 's', '>'), ''],
    ['after SUBSCRIBE', command('SUBSCRIBE', 'a'), command('subscribe', 'a', '1') + command('message', 'a', 'b')],
  ])('%s', ([, request, answer]) => {
    const calls = after(request, answer);
    expect([calls.pending?.answer ?? 'lapsing', calls.mayPush]).toEqual(['lapsing', true]);
  });
});

test.for([
  [GET, 'SSH-2.0\r\n'],
  [GET, `${OK}content-length: many\r\n\r\n`],
  [command('PING'), 'what?\r\n'],
  [message('Q', 'x\0'), `Z${int32(0)}`],
  ['hello', 'there'],
])('bytes that do not parse make a plain connection: %j, %j', ([request, answer]) => {
  const calls = after(request, answer);
  expect([calls.isPlain, calls.pending.answer]).toEqual([true, 'lapsing']);
  calls.sent(bytes('more'));
  expect(calls.pending.answer).toBe('possible');
});
