import type { ScramCredential, ScramMechanism } from './scram/scram.js';

/** Its secret is not stored: any node derives that from the id and `delegation.token.secret.key`. */
export interface DelegationToken {
  readonly id: string;
  readonly owner: string;
  readonly requester: string;
  readonly renewers: readonly string[];
  readonly issuedAt: number;
  readonly expiresAt: number;
  /** No renewal reaches past this. */
  readonly endsAt: number;
}

/** Null removes it. */
export type CredentialRecord =
  | {
      readonly type: 'scram-credential';
      readonly user: string;
      readonly mechanism: ScramMechanism;
      readonly credential: ScramCredential | null;
    }
  | { readonly type: 'delegation-token'; readonly id: string; readonly token: DelegationToken | null };

/** The SCRAM credentials and delegation tokens in a metadata image. */
export class Credentials {
  private readonly scramByUser = new Map<string, Map<ScramMechanism, ScramCredential>>();
  private readonly tokensById = new Map<string, DelegationToken>();

  scramUsers(): string[] {
    return [...this.scramByUser.keys()];
  }

  scram(user: string): ReadonlyMap<ScramMechanism, ScramCredential> | undefined {
    return this.scramByUser.get(user);
  }

  tokens(): DelegationToken[] {
    return [...this.tokensById.values()];
  }

  token(id: string): DelegationToken | undefined {
    return this.tokensById.get(id);
  }

  replay(record: CredentialRecord): void {
    if (record.type === 'delegation-token') {
      if (record.token) this.tokensById.set(record.id, record.token);
      else this.tokensById.delete(record.id);
      return;
    }
    const credentials = this.scramByUser.get(record.user) ?? new Map();
    if (record.credential) credentials.set(record.mechanism, record.credential);
    else credentials.delete(record.mechanism);
    if (credentials.size > 0) this.scramByUser.set(record.user, credentials);
    else this.scramByUser.delete(record.user);
  }

  snapshot(): CredentialRecord[] {
    const records: CredentialRecord[] = [];
    for (const [user, credentials] of this.scramByUser) {
      for (const [mechanism, credential] of credentials) {
        records.push({ type: 'scram-credential', user, mechanism, credential });
      }
    }
    for (const [id, token] of this.tokensById) records.push({ type: 'delegation-token', id, token });
    return records;
  }
}
