import { describe, expect } from 'vitest';
import { SCRAM, saltPassword, signIn } from '../../support/raw-sasl.js';
import { errorOf, principalOf, test } from './cluster.js';

const MECHANISM = 'SCRAM-SHA-512';
const { type } = SCRAM[MECHANISM];

function upsertion(name, password, iterations = 4096) {
  const salt = Buffer.from('salt');
  return {
    name,
    mechanism: type,
    iterations,
    salt,
    saltedPassword: saltPassword(MECHANISM, password, salt, iterations),
  };
}

const errorsByUser = ({ results }) => Object.fromEntries(results.map((result) => [result.user, errorOf(result)]));
const alter = async (connection, request) => errorsByUser(await connection.call('AlterUserScramCredentials', request));
const describeUsers = (connection, names) =>
  connection.call('DescribeUserScramCredentials', { users: names?.map((name) => ({ name })) ?? null });

describe('SCRAM credentials', () => {
  test('are created, changed and deleted, which ends no session', async ({ raw, name }) => {
    const admin = await raw.as('admin').connect();
    const username = name('erin,=');
    const once = (password, error) =>
      raw.retry(async () => {
        const connection = await raw.dial();
        return errorOf(await signIn(connection, { mechanism: MECHANISM, username, password })) === error && connection;
      });

    expect(await alter(admin, { upsertions: [upsertion(username, 'first', 5000)] })).toEqual({ [username]: 'NONE' });
    const session = await once('first', 'NONE');
    expect((await describeUsers(admin, [username])).results).toEqual([
      { user: username, errorCode: 0, errorMessage: '', credentialInfos: [{ mechanism: type, iterations: 5000 }] },
    ]);
    await alter(admin, { upsertions: [upsertion(username, 'second')] });
    await once('second', 'NONE');
    await once('first', 'SASL_AUTHENTICATION_FAILED');
    expect(await alter(admin, { deletions: [{ name: username, mechanism: type }] })).toEqual({ [username]: 'NONE' });
    await once('second', 'SASL_AUTHENTICATION_FAILED');
    expect(await principalOf(session)).toBe(`User:${username}`);
  });

  test('are refused user by user', async ({ raw }) => {
    const valid = upsertion('', 'secret');
    const errors = await alter(await raw.as('admin').connect(), {
      deletions: [
        { name: 'missing', mechanism: type },
        { name: 'alice', mechanism: 1 },
      ],
      upsertions: [
        valid,
        { ...valid, name: 'alice' },
        { ...valid, name: 'few', iterations: 4095 },
        { ...valid, name: 'many', iterations: 16385 },
        { ...valid, name: 'unknown', mechanism: 3 },
        { ...valid, name: 'empty', saltedPassword: Buffer.alloc(0) },
      ],
    });
    expect(errors).toEqual({
      '': 'UNACCEPTABLE_CREDENTIAL',
      missing: 'RESOURCE_NOT_FOUND',
      alice: 'DUPLICATE_RESOURCE',
      few: 'UNACCEPTABLE_CREDENTIAL',
      many: 'UNACCEPTABLE_CREDENTIAL',
      unknown: 'UNSUPPORTED_SASL_MECHANISM',
      empty: 'UNKNOWN_SERVER_ERROR',
    });
  });

  test('are described for all users, or for those named once', async ({ raw }) => {
    const admin = await raw.as('admin').connect();
    for (const all of [null, []]) {
      const { results } = await describeUsers(admin, all);
      const mechanisms = results.map(({ user, credentialInfos }) => [
        user,
        credentialInfos.map((info) => info.mechanism).sort(),
      ]);
      expect(Object.fromEntries(mechanisms)).toEqual({
        $ConnectionString: [1, 2],
        'team#1 (ops)': [1, 2],
        alice: [1, 2],
        bob: [1, 2],
        admin: [1, 2],
        'carol@example.com': [2],
      });
    }
    expect(errorsByUser(await describeUsers(admin, ['alice', 'bob', 'bob', 'missing']))).toEqual({
      alice: 'NONE',
      bob: 'DUPLICATE_RESOURCE',
      missing: 'RESOURCE_NOT_FOUND',
    });
  });

  test('need permission on the cluster', async ({ raw }) => {
    const bob = await raw.as('bob').connect();
    expect(await alter(bob, { upsertions: [upsertion('bob', 'mine')] })).toEqual({
      bob: 'CLUSTER_AUTHORIZATION_FAILED',
    });
    const refusal = await describeUsers(bob, ['bob']);
    expect([errorOf(refusal), errorsByUser(refusal)]).toEqual([
      'CLUSTER_AUTHORIZATION_FAILED',
      { '': 'CLUSTER_AUTHORIZATION_FAILED' },
    ]);
  });
});
