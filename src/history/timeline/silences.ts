import { formatDuration } from '../../base/duration.js';
import type { GroupEvent } from '../../base/events/coordinator-events.js';
import type { ProcessEvent } from '../../base/events/events.js';
import type { Request } from '../../kafka/protocol/apis.js';
import type { Entry, ExchangeEntry, Recording } from '../entries.js';
import { shortMemberId, whoIs } from '../words.js';
import { clientActor, type Line } from './row.js';

/** Kafka's default, where the broker sets the session and the wire does not show it. */
const SERVER_SESSION_TIMEOUT_MS = 45_000;
/** A consumer that means to come back has done so by then. */
const RETURN_WITHIN_MS = 30_000;

interface Member {
  readonly group: string;
  readonly id: string;
  readonly who: string;
  readonly process: string | undefined;
  sessionTimeoutMs: number;
  lastHeard: Entry;
  /** The broker has yet to answer its JoinGroup or SyncGroup. */
  isWaiting: boolean;
  /** It has been in one of its group's events, so another will tell when it is dropped. */
  isListed: boolean;
  hasLeft: boolean;
}

/** Finds consumers that stopped while their process ran on. Each line belongs after the entry that is its key. */
export function findSilences(recording: Recording): Map<Entry, Line[]> {
  const watch = new SilenceWatch();
  for (const entry of recording.entries) watch.see(entry);
  watch.concludeAll(recording.now());
  return watch.found;
}

class SilenceWatch {
  readonly found = new Map<Entry, Line[]>();
  private readonly members = new Map<string, Member>();
  private readonly resting = new Set<string | undefined>();

  see(entry: Entry): void {
    if (entry.kind === 'request' || entry.kind === 'response') this.hear(entry);
    if (entry.kind !== 'happening') return;
    if (entry.happening.type === 'process') this.processChanged(entry.happening, entry.time);
    if (entry.happening.type === 'group') this.groupChanged(entry.happening, entry);
  }

  concludeAll(time: number): void {
    for (const member of this.members.values()) this.conclude(member, time);
  }

  private hear(entry: ExchangeEntry): void {
    const { link, request, response } = entry.exchange;
    const { body } = request;
    if (!('memberId' in body && 'groupId' in body) || body.groupId === null || this.resting.has(link.process)) return;
    const who = whoIs(link, request.clientId);
    const group = body.groupId;
    const named = request.api === 'LeaveGroup' ? request.body.members[0]?.memberId : undefined;
    const id = named || body.memberId || (response && 'memberId' in response.body && response.body.memberId);
    if (!id) return;
    const known = this.members.get(keyOf(group, id));
    if (known && entry.kind === 'request') this.noteGap(known, entry.time);
    if (!known && !isJoin(request)) return;
    if (!known) this.forget((other) => other.hasLeft && other.who === who && other.group === group);
    this.members.set(keyOf(group, id), {
      group,
      id,
      who,
      process: link.process,
      sessionTimeoutMs:
        'sessionTimeoutMs' in body ? body.sessionTimeoutMs : (known?.sessionTimeoutMs ?? SERVER_SESSION_TIMEOUT_MS),
      lastHeard: entry,
      isWaiting: entry.kind === 'request' && (request.api === 'JoinGroup' || request.api === 'SyncGroup'),
      isListed: known?.isListed ?? false,
      hasLeft: isLeave(request) || (!isJoin(request) && Boolean(known?.hasLeft)),
    });
  }

  private processChanged({ process, change }: ProcessEvent, time: number): void {
    if (change === 'started') this.resting.delete(process);
    if (change === 'started' || change === 'resumed') return;
    if (change !== 'paused') this.resting.add(process);
    for (const member of this.members.values()) if (member.process === process) this.conclude(member, time);
    this.forget((member) => member.process === process);
  }

  private groupChanged({ group, members }: GroupEvent, entry: Entry): void {
    for (const [key, member] of this.members) {
      if (member.group !== group || member.hasLeft) continue;
      if (members.includes(member.id)) member.isListed = true;
      else if (member.isListed) {
        const silence = formatDuration(entry.time - member.lastHeard.time);
        this.report(member, entry, `was dropped from group ${group}, last heard ${silence} ago`);
        this.members.delete(key);
      }
    }
  }

  private conclude(member: Member, time: number): void {
    if (!member.hasLeft) this.noteGap(member, time);
    else if (member.process !== undefined && time - member.lastHeard.time >= RETURN_WITHIN_MS) {
      this.report(member, member.lastHeard, `left group ${member.group} and never came back`);
    }
  }

  /** Real Kafka tells nothing of its groups, so there a gap longer than the session is all there is to go by. */
  private noteGap(member: Member, time: number): void {
    const gapMs = time - member.lastHeard.time;
    if (member.isListed || member.isWaiting || member.hasLeft || gapMs <= member.sessionTimeoutMs) return;
    this.report(member, member.lastHeard, `went silent in group ${member.group} for ${formatDuration(gapMs)}`);
  }

  private report({ id, who, process }: Member, after: Entry, what: string): void {
    const text = `member ${shortMemberId(id)} ${what}${process === undefined ? '' : ', while its process still ran'}`;
    this.found.set(after, [...(this.found.get(after) ?? []), { actor: clientActor(who), tone: 'warning', text }]);
  }

  private forget(matches: (member: Member) => boolean): void {
    for (const [key, member] of this.members) if (matches(member)) this.members.delete(key);
  }
}

const keyOf = (group: string, memberId: string) => JSON.stringify([group, memberId]);

function isJoin({ api, body }: Request): boolean {
  return api === 'JoinGroup' || (api.endsWith('GroupHeartbeat') && 'memberEpoch' in body && body.memberEpoch >= 0);
}

function isLeave({ api, body }: Request): boolean {
  return api === 'LeaveGroup' || (api.endsWith('GroupHeartbeat') && 'memberEpoch' in body && body.memberEpoch < 0);
}
