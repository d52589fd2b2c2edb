import { errorName } from '../../support/raw-client.js';
import { testOnOwnCluster } from '../../support/test.js';

export const USERS = {
  alice: 'alice-secret',
  bob: 'b"o\\b, =ü;',
  'carol@example.com': { PLAIN: 'plain-secret', 'SCRAM-SHA-512': 'scram-secret' },
  $ConnectionString: 'Endpoint=sb://shop.example/;SharedAccessKeyName=send;SharedAccessKey=c2VjcmV0=',
  'team#1 (ops)': 'ops-secret',
  admin: 'admin-secret',
};

export const test = testOnOwnCluster({
  advertise: 'localhost',
  security: {
    users: USERS,
    mechanisms: ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512', 'OAUTHBEARER'],
    oauth: { unsignedOnly: true },
    listeners: {
      SASL_PLAINTEXT: {},
      SASL_SSL: {},
      PLAINTEXT: {},
      SSL: {},
      MUTUAL: { protocol: 'SSL', clientAuth: 'required' },
      OPTIONAL: { protocol: 'SSL', clientAuth: 'requested' },
      INTERNAL: { protocol: 'SASL_SSL', clientAuth: 'required', mechanisms: ['SCRAM-SHA-512'] },
    },
    acls: [
      { user: '*', allow: 'All', topic: '*' },
      { user: '*', allow: 'All', group: '*' },
    ],
    superUsers: ['admin'],
  },
  config: {
    'delegation.token.secret.key': 'token-secret',
    'delegation.token.expiry.check.interval.ms': 2000,
    'offsets.topic.num.partitions': 1,
    'ssl.principal.mapping.rules': [
      'RULE:^CN=(.*?),OU=Services.*$/$1/L',
      'RULE:^CN=(.*),OU=(.*),O=Acme$/$1@$2/U',
      'RULE:^(?!CN=stranger)(.*)$/$1/',
    ].join(', '),
  },
});

/** Whom the broker takes a connection for. This answer names the caller even when it is a refusal. */
export async function principalOf(connection) {
  const renewers = [{ principalType: 'Nobody', principalName: 'so that no token is made' }];
  const { principalType, principalName } = await connection.call('CreateDelegationToken', { renewers });
  return `${principalType}:${principalName}`;
}

export const errorOf = ({ errorCode }) => errorName(errorCode);

export const CLOSED = 'The connection closed';
