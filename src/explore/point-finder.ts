import { describeRequest } from '../history/describe-request.js';
import type { History } from '../history/history.js';
import { isIdle } from '../history/idle.js';
import { errorCodesIn } from '../history/parts.js';
import { printable } from '../history/words.js';
import { expectsResponse, type Request, type Response } from '../kafka/protocol/apis.js';
import { isLookup, type Phase, type SeenPoint } from './schedule.js';

/** Kafka's default for `group.consumer.session.timeout.ms`, and for a client's own session. */
const DEFAULT_SESSION_MS = 45_000;

interface Course {
  /** How many of each API have succeeded, and how often each crash point was passed. */
  readonly counts: Map<string, number>;
  previous: string | undefined;
  membership: { groupId: string; sessionMs: number } | undefined;
}

/** Follows each process through a run, and names the points that it comes by. */
export class PointFinder {
  private readonly courses = new Map<string, Course>();

  constructor(private readonly history: History) {}

  groupOf(process: string): string | undefined {
    return this.courseOf(process).membership?.groupId;
  }

  sessionMsOf(process: string): number {
    return this.courseOf(process).membership?.sessionMs ?? DEFAULT_SESSION_MS;
  }

  /** A restarted process is a member of nothing yet. */
  restarted(process: string): void {
    Object.assign(this.courseOf(process), { previous: undefined, membership: undefined });
  }

  before(process: string, request: Request): SeenPoint | undefined {
    if (isIdle(request)) return undefined;
    return this.exchangePoint(process, 'before', request, (this.courseOf(process).counts.get(request.api) ?? 0) + 1);
  }

  /** To be called once for each request that the broker has answered. */
  after(process: string, request: Request, response: Response | undefined): SeenPoint | undefined {
    const isHeartbeat = request.api.endsWith('Heartbeat') && isIdle(request);
    if (isHeartbeat || isIdle(request, response) || errorCodesIn(response).length > 0) return undefined;
    const course = this.courseOf(process);
    if (request.api === 'JoinGroup')
      course.membership = { groupId: request.body.groupId, sessionMs: request.body.sessionTimeoutMs };
    if (request.api === 'ConsumerGroupHeartbeat')
      course.membership = { groupId: request.body.groupId, sessionMs: DEFAULT_SESSION_MS };
    const point = this.exchangePoint(process, 'after', request, this.count(course, request.api));
    if (!isLookup(point)) course.previous = point.label;
    return point;
  }

  at(process: string, name: string): SeenPoint {
    const course = this.courseOf(process);
    const label = `crashPoint('${printable(name)}')`;
    const point = { ...this.common(process), phase: 'at', name, label, hasResponse: false } as const;
    course.previous = label;
    return { ...point, occurrence: this.count(course, label) };
  }

  private exchangePoint(process: string, phase: Phase, request: Request, occurrence: number): SeenPoint {
    const label = describeRequest(request, (id) => this.history.topicName(id));
    return {
      ...this.common(process),
      phase,
      name: request.api,
      occurrence,
      label,
      hasResponse: expectsResponse(request),
    };
  }

  private common(process: string): Pick<SeenPoint, 'process' | 'previous' | 'isGroupMember'> {
    const { previous, membership } = this.courseOf(process);
    return { process, previous, isGroupMember: membership !== undefined };
  }

  private count({ counts }: Course, key: string): number {
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    return count;
  }

  private courseOf(process: string): Course {
    const course = this.courses.get(process) ?? { counts: new Map(), previous: undefined, membership: undefined };
    this.courses.set(process, course);
    return course;
  }
}
