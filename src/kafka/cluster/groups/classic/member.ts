import type { ResponseDraft } from '../../../protocol/apis.js';

export type JoinAnswer = (response: ResponseDraft<'JoinGroup'>) => void;
export type SyncAnswer = (response: ResponseDraft<'SyncGroup'>) => void;

export const NO_BYTES = Buffer.alloc(0);

export interface Protocol {
  readonly name: string;
  readonly metadata: Buffer;
}

/** What a member states anew with each JoinGroup. */
export interface JoinTerms {
  /** In order of preference. */
  readonly protocols: readonly Protocol[];
  readonly sessionTimeoutMs: number;
  readonly rebalanceTimeoutMs: number;
}

export interface ClassicMember {
  readonly memberId: string;
  readonly groupInstanceId: string | null;
  readonly clientId: string;
  readonly clientHost: string;
  terms: JoinTerms;
  assignment: Buffer;
  /** Until its first join has completed. */
  isNew: boolean;
  /** The requests that it is waiting in. */
  joining?: JoinAnswer;
  syncing?: SyncAnswer;
}

export function answerJoin(member: ClassicMember, response: ResponseDraft<'JoinGroup'>): void {
  const { joining } = member;
  member.joining = undefined;
  joining?.(response);
}

export function answerSync(member: ClassicMember, response: ResponseDraft<'SyncGroup'>): void {
  const { syncing } = member;
  member.syncing = undefined;
  syncing?.(response);
}

export function metadataOf(member: ClassicMember, protocolName: string | null): Buffer {
  return member.terms.protocols.find(({ name }) => name === protocolName)?.metadata ?? NO_BYTES;
}

export function sameProtocols(these: readonly Protocol[], those: readonly Protocol[]): boolean {
  return (
    these.length === those.length &&
    these.every(({ name, metadata }, index) => those[index]?.name === name && those[index].metadata.equals(metadata))
  );
}

/** Copies the metadata, so that a member does not keep its whole request alive. */
export function termsOf({ protocols, sessionTimeoutMs, rebalanceTimeoutMs }: JoinTerms): JoinTerms {
  const copies = protocols.map(({ name, metadata }) => ({ name, metadata: Buffer.from(metadata) }));
  return { protocols: copies, sessionTimeoutMs, rebalanceTimeoutMs };
}
