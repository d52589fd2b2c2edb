import { describe, expect } from 'vitest';
import { converse, signIn } from '../../support/raw-sasl.js';
import { CLOSED, errorOf, principalOf, test, USERS } from './cluster.js';

const MECHANISMS = ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512'];
const ALICE = { mechanism: 'PLAIN', username: 'alice', password: USERS.alice };

async function afterHandshake(raw, mechanism, version) {
  const connection = await raw.dial();
  expect(errorOf(await connection.call('SaslHandshake', { mechanism }, version))).toBe('NONE');
  return connection;
}

const say = (connection, text) => connection.call('SaslAuthenticate', { authBytes: Buffer.from(text) });

/** Without a request around it, as after a handshake of version 0. */
async function sayBare(kafka, connection, text) {
  const answer = connection.nextFrame();
  const frame = Buffer.concat([Buffer.alloc(4), Buffer.from(text)]);
  frame.writeInt32BE(frame.length - 4);
  connection.write(frame);
  return (await kafka.wait(answer)).subarray(4).toString();
}

describe.for(MECHANISMS)('%s', (mechanism) => {
  const bob = { mechanism, username: 'bob', password: USERS.bob };

  test('signs a user in, with no limit to the session', async ({ raw }) => {
    const connection = await raw.dial();
    expect(await signIn(connection, bob)).toMatchObject({ errorCode: 0, errorMessage: '', sessionLifetimeMs: 0 });
    expect(await principalOf(connection)).toBe('User:bob');
  });

  test.for(['$ConnectionString', 'team#1 (ops)'])('signs in a user called %s', async (username, { raw }) => {
    const connection = await raw.dial();
    expect(errorOf(await signIn(connection, { mechanism, username, password: USERS[username] }))).toBe('NONE');
    expect(await principalOf(connection)).toBe(`User:${username}`);
  });

  test.for([{ password: 'wrong' }, { username: 'nobody' }])('refuses %o, and hangs up', async (wrong, { raw }) => {
    const connection = await raw.dial();
    const response = await signIn(connection, { ...bob, ...wrong });
    expect([errorOf(response), response.errorMessage]).toEqual([
      'SASL_AUTHENTICATION_FAILED',
      mechanism === 'PLAIN'
        ? 'Authentication failed: Invalid username or password'
        : `Authentication failed during authentication due to invalid credentials with SASL mechanism ${mechanism}`,
    ]);
    await connection.closed();
  });

  test('takes bare messages after a handshake of version 0', async ({ kafka, raw }) => {
    const attempt = async (login) => {
      const connection = await afterHandshake(raw, mechanism, 0);
      const conversation = converse(login);
      let turn = conversation.next();
      while (!turn.done) turn = conversation.next(await sayBare(kafka, connection, turn.value));
      return principalOf(connection);
    };
    expect(await attempt(bob)).toBe('User:bob');
    await expect(attempt({ ...bob, password: 'wrong' })).rejects.toThrow(CLOSED);
  });
});

describe('SASL', () => {
  test('keeps a password for each mechanism', async ({ raw }) => {
    const attempt = async (mechanism, password) =>
      errorOf(await signIn(await raw.dial(), { mechanism, username: 'carol@example.com', password }));
    expect(await attempt('PLAIN', 'plain-secret')).toBe('NONE');
    expect(await attempt('SCRAM-SHA-512', 'scram-secret')).toBe('NONE');
    expect(await attempt('SCRAM-SHA-512', 'plain-secret')).toBe('SASL_AUTHENTICATION_FAILED');
    expect(await attempt('SCRAM-SHA-256', 'scram-secret')).toBe('SASL_AUTHENTICATION_FAILED');
  });

  test('refuses a SCRAM client that says its own nonce twice, as old librdkafka does', async ({ raw }) => {
    const login = { ...ALICE, mechanism: 'SCRAM-SHA-256', repeatsNonce: true };
    expect(errorOf(await signIn(await raw.dial(), login))).toBe('SASL_AUTHENTICATION_FAILED');
  });

  test.for([
    ['PLAIN', `alice\0alice\0${USERS.alice}`, 'NONE'],
    ['PLAIN', `admin\0alice\0${USERS.alice}`, 'SASL_AUTHENTICATION_FAILED'],
    ['PLAIN', `alice\0${USERS.alice}`, 'SASL_AUTHENTICATION_FAILED'],
    ['PLAIN', '\0alice\0', 'SASL_AUTHENTICATION_FAILED'],
    ['SCRAM-SHA-256', 'n,a=alice,n=alice,r=nonce,other=1', 'NONE'],
    ['SCRAM-SHA-256', 'n,a=admin,n=alice,r=nonce', 'SASL_AUTHENTICATION_FAILED'],
    ['SCRAM-SHA-256', 'y,,n=alice,r=nonce', 'SASL_AUTHENTICATION_FAILED'],
    ['SCRAM-SHA-256', '', 'SASL_AUTHENTICATION_FAILED'],
  ])('%s answers %j with %s', async ([mechanism, message, error], { raw }) => {
    expect(errorOf(await say(await afterHandshake(raw, mechanism), message))).toBe(error);
  });

  test("lists the listener's mechanisms to a client that asks for another, and hangs up", async ({ raw }) => {
    const connection = await raw.as({ listener: 'INTERNAL' }).dial();
    const response = await connection.call('SaslHandshake', { mechanism: 'PLAIN' });
    expect([errorOf(response), response.mechanisms]).toEqual(['UNSUPPORTED_SASL_MECHANISM', ['SCRAM-SHA-512']]);
    await connection.closed();
  });

  test('makes a client wait for its failure', async ({ kafka, raw }) => {
    const connection = await afterHandshake(raw, 'PLAIN');
    const before = kafka.clock.now();
    await say(connection, '\0alice\0wrong');
    expect(kafka.clock.now() - before).toBeGreaterThanOrEqual(95);
  });

  test.for(['Metadata', 'SaslAuthenticate'])('hangs up on %s before the handshake', async (api, { raw }) => {
    await expect((await raw.dial()).call(api, {})).rejects.toThrow(CLOSED);
  });

  test('answers ApiVersions before the handshake, but not twice unless it was refused', async ({ raw }) => {
    const connection = await raw.dial();
    expect(errorOf(await connection.call('ApiVersions', { clientSoftwareName: '!' }))).toBe('INVALID_REQUEST');
    expect(errorOf(await connection.call('ApiVersions', {}, 0))).toBe('NONE');
    await expect(connection.call('ApiVersions', {}, 0)).rejects.toThrow(CLOSED);
  });

  test.for([
    ['SaslHandshake', { mechanism: 'PLAIN' }, (body) => body],
    ['ListGroups', {}, (body) => body],
    ['Metadata', { topics: [{ name: 'orders' }] }, (body) => body.topics[0]],
  ])('refuses %s in place of SaslAuthenticate, and hangs up', async ([api, request, partOf], { raw }) => {
    const connection = await afterHandshake(raw, 'PLAIN');
    expect(errorOf(partOf(await connection.call(api, request)))).toBe('ILLEGAL_SASL_STATE');
    await connection.closed();
  });

  test('hangs up on SaslAuthenticate after a handshake of version 0', async ({ raw }) => {
    await expect(say(await afterHandshake(raw, 'PLAIN', 0), `\0alice\0${USERS.alice}`)).rejects.toThrow(CLOSED);
  });

  test('hangs up on a message over sasl.server.max.receive.size', async ({ raw }) => {
    await expect(say(await afterHandshake(raw, 'PLAIN'), 'x'.repeat(524_288))).rejects.toThrow(CLOSED);
  });

  test('is over once a session without a limit has begun', async ({ raw }) => {
    const connection = await raw.as('bob').connect();
    expect(errorOf(await signIn(connection, ALICE))).toBe('ILLEGAL_SASL_STATE');
    expect(errorOf(await say(connection, `\0alice\0${USERS.alice}`))).toBe('ILLEGAL_SASL_STATE');
    expect(await principalOf(connection)).toBe('User:bob');
  });
});
