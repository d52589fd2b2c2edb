import type { Uuid } from '../../../protocol/tables.js';
import type { Acl } from './acl.js';
import { AclIndex } from './acl-index.js';

export type AclRecord =
  { readonly type: 'acl'; readonly id: Uuid; readonly acl: Acl } | { readonly type: 'acl-removal'; readonly id: Uuid };

/** The ACLs of one metadata image. */
export class AclStore {
  private readonly byId = new Map<Uuid, Acl>();
  private indexed: AclIndex | undefined;

  get index(): AclIndex {
    this.indexed ??= new AclIndex(this.all());
    return this.indexed;
  }

  all(): Iterable<Acl> {
    return this.byId.values();
  }

  records(): Extract<AclRecord, { type: 'acl' }>[] {
    return Array.from(this.byId, ([id, acl]) => ({ type: 'acl', id, acl }));
  }

  replay(record: AclRecord): void {
    this.indexed = undefined;
    if (record.type === 'acl') this.byId.set(record.id, record.acl);
    else this.byId.delete(record.id);
  }
}
