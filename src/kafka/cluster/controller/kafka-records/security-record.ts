import { type MetadataLogRecord, metadataLogRecord } from '../../../protocol/metadata-records.js';
import type { AclRecord } from '../../security/acl/acl-store.js';
import type { CredentialRecord, DelegationToken } from '../../security/credentials.js';
import type { QuotaRecord } from '../../security/quota/quota-store.js';
import { SCRAM } from '../../security/scram/scram.js';

export function securityRecord(record: AclRecord | QuotaRecord | CredentialRecord): MetadataLogRecord {
  switch (record.type) {
    case 'acl':
      return metadataLogRecord('AccessControlEntryRecord', { id: record.id, ...record.acl });
    case 'acl-removal':
      return metadataLogRecord('RemoveAccessControlEntryRecord', { id: record.id });
    case 'client-quota': {
      const { key, value } = record;
      const entity = Object.entries(record.entity).map(([entityType, entityName]) => ({ entityType, entityName }));
      return metadataLogRecord('ClientQuotaRecord', { entity, key, value: value ?? 0, remove: value === null });
    }
    case 'scram-credential': {
      const owner = { name: record.user, mechanism: SCRAM[record.mechanism].type };
      return record.credential
        ? metadataLogRecord('UserScramCredentialRecord', { ...owner, iterations: record.credential.iterations })
        : metadataLogRecord('RemoveUserScramCredentialRecord', owner);
    }
    case 'delegation-token':
      return record.token
        ? tokenRecord(record.token)
        : metadataLogRecord('RemoveDelegationTokenRecord', { tokenId: record.id });
  }
}

function tokenRecord({ id, issuedAt, expiresAt, endsAt, ...principals }: DelegationToken): MetadataLogRecord {
  const times = { issueTimestamp: issuedAt, expirationTimestamp: expiresAt, maxTimestamp: endsAt };
  return metadataLogRecord('DelegationTokenRecord', { tokenId: id, ...principals, ...times });
}
