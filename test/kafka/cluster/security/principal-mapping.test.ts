import { expect, test } from 'vitest';
import { principalMapping } from '../../../../src/kafka/cluster/security/principal-mapping.js';

test.each([
  ['DEFAULT', 'CN=a,O=b', 'CN=a,O=b'],
  ['RULE:^CN=x$/y/,\n  DEFAULT', 'CN=a', 'CN=a'],
  ['RULE:CN=a/y/', 'CN=a,O=b', undefined],
  ['RULE:^CN=([a-z]{1,3}),O=.*$/$1/U', 'CN=ab,O=c', 'AB'],
  ['RULE:^(?i)cn=(.*)$/$1/', 'CN=Ab', 'Ab'],
  ['RULE:^CN=(.*)\\/(.*)$/$2\\/$1\\$/', 'CN=a/b', 'b/a$'],
  ['RULE:^CN=(?<name>.*)$/$\x7bname} of $0/', 'CN=a', 'a of CN=a'],
])('%j maps %s to %s', (rules, subject, user) => expect(principalMapping(rules)(subject)).toBe(user));
