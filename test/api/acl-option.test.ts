import { expect, test } from 'vitest';
import { readAcls } from '../../src/api/acl-option.js';
import { readSettings } from '../../src/api/settings.js';
import { startKafka } from '../../src/api/start-kafka.js';
import { STANDARD_AUTHORIZER } from '../../src/kafka/cluster/security/acl/authorizer.js';

const read = { user: 'alice', allow: 'Read', topic: 'orders' };

test.for([
  [{ acls: 'yes' }, /security.acls.*true, or a list/],
  [{ acls: ['alice'] }, /security.acls\[0\].*an ACL such as/],
  [
    {
      acls: [
        { ...read, user: '*' },
        { ...read, principal: 'bob' },
      ],
    },
    /security.acls\[1\].principal.*no such field/,
  ],
  [{ acls: [{ ...read, deny: 'Write' }] }, /exactly one of allow, deny/],
  [{ acls: [{ user: 'alice', allow: 'Read' }] }, /exactly one of topic, group, transactionalId, cluster/],
  [{ acls: [{ ...read, user: [] }] }, /\.user.*a name/],
  [{ acls: [{ ...read, topic: 'orders-*' }] }, /\.topic.*prefix: 'orders-'/],
  [{ acls: [{ ...read, topic: { prefix: '*' } }] }, /no other wildcard/],
  [{ acls: [{ ...read, host: 'localhost' }] }, /\.host.*an IP address/],
  [{ acls: [{ user: 'alice', allow: 'Write', group: 'billing' }] }, /\.allow.*one of 'Read', 'Delete'/],
  [{ acls: [{ user: 'alice', allow: 'Alter', cluster: 'mine' }] }, /\.cluster.*true/],
  [{ superUsers: ['admin'] }, /would do nothing without "acls"/],
  [{ acls: true, superUsers: ['admin;User:eve'] }, /superUsers.*without ';'/],
])('refuses %j', async ([security, message]) => {
  await expect(startKafka({ security })).rejects.toThrow(message);
});

test.for([
  [{ 'authorizer.class.name': 'com.example.Authorizer' }, /only "authorizer.class.name" is/],
  [{ 'super.users': 'User:admin' }, /nothing without an authorizer/],
  [{ 'authorizer.class.name': STANDARD_AUTHORIZER, 'super.users': 'admin' }, /such as "User:admin"/],
  [{ 'authorizer.class.name': STANDARD_AUTHORIZER, 'allow.everyone.if.no.acl.found': 'yes' }, /true or false/],
])('refuses the settings %j', async ([config, message]) => {
  await expect(startKafka({ config })).rejects.toThrow(message);
});

test('makes an ACL of each combination, and adds to the super users of the settings', () => {
  const rule = { user: ['alice', 'User:bob'], deny: ['Read', 'Delete'], group: ['a', { prefix: 'b' }] };
  const security = {
    listeners: [],
    users: new Map([
      ['alice', {}],
      ['admin', {}],
    ]),
  };
  const { acls, config } = readAcls({ acls: [rule], superUsers: ['admin'] }, security, { 'super.users': 'User:ops' });
  expect(new Set(acls.map((acl) => JSON.stringify(acl))).size).toBe(8);
  expect(new Set(acls.map(({ principal }) => principal))).toEqual(new Set(['User:alice', 'User:bob']));
  expect(config).toEqual({ 'authorizer.class.name': STANDARD_AUTHORIZER, 'super.users': 'User:ops;User:admin' });
});

test.for([
  [{ users: { alice: 'a' }, acls: [{ ...read, user: 'alise' }] }, 'Did you mean "alice"?'],
  [{ users: { alice: 'a' }, acls: true, superUsers: ['operator'] }, 'Add it to security.users'],
  [{ tls: { clientAuth: 'required' }, acls: [read] }, 'goes by its subject: "CN=alice"'],
  [{ acls: [read] }, 'all are "ANONYMOUS"'],
])('refuses a user whom no client could be: %j', async ([security, advice]) => {
  await expect(startKafka({ security })).rejects.toThrow(advice);
});

test.for([
  'kafka.security.auth.SimpleAclAuthorizer',
  'kafka.security.authorizer.AclAuthorizer',
  'io.confluent.kafka.security.authorizer.ConfluentServerAuthorizer',
])('takes %s for the standard authorizer', (name) => {
  const { config } = readSettings({ config: { 'authorizer.class.name': name } }).blueprint;
  expect(config['authorizer.class.name']).toBe(STANDARD_AUTHORIZER);
});
