import type { Link } from '../../history/traffic.js';
import type { Request, Response } from '../../kafka/protocol/apis.js';
import type { Channel } from '../operation.js';
import type { Pipeline } from '../pipeline.js';
import { KafkaOperation } from './operation.js';
import { FetchSessions } from './parts/fetch-sessions.js';
import type { TopicNames } from './parts/parts.js';

/** Takes the requests of every client connection through the pipeline. */
export class KafkaAdapter {
  private readonly sessions: FetchSessions;

  constructor(
    private readonly pipeline: Pick<Pipeline, 'run'>,
    topicNames: TopicNames,
  ) {
    this.sessions = new FetchSessions(topicNames);
  }

  /** The connection's next request must wait until `transport` has responded to this one. */
  handle(link: Link, request: Request, transport: Channel<KafkaOperation, Response>): void {
    this.sessions.note(link, request);
    this.pipeline.run(new KafkaOperation(link, request, this.sessions), transport);
  }
}
