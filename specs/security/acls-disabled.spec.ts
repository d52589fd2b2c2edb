import { expect } from 'vitest';
import { Errors } from '../support/raw-client.js';
import { test } from '../support/test.js';
import { ALLOW, ANY_ACL, codeOf, errorsIn, Pattern, Type } from './acls/users.js';

test('without an authorizer, ACLs can be neither created, described nor deleted', async ({ raw, name, needs }) => {
  const connection = await raw.connect();
  const { errorCode } = await connection.call('DescribeAcls', ANY_ACL);
  needs.that(
    ![Errors.NONE, Errors.CLUSTER_AUTHORIZATION_FAILED].includes(errorCode),
    'It needs a cluster without ACLs.',
  );
  const resource = { resourceType: Type.topic, resourceName: name('topic'), resourcePatternType: Pattern.literal };
  const acl = { ...resource, principal: 'User:alice', host: '*', operation: codeOf('Read'), permissionType: ALLOW };
  for (const version of [1, 2, 3]) {
    const responses = [
      await connection.call('CreateAcls', { creations: [acl] }, version),
      await connection.call('DescribeAcls', ANY_ACL, version),
      await connection.call('DeleteAcls', { filters: [{ ...ANY_ACL, resourceNameFilter: name('topic') }] }, version),
    ];
    expect(errorsIn(responses)).toEqual(['SECURITY_DISABLED', 'SECURITY_DISABLED', 'SECURITY_DISABLED']);
  }
});
