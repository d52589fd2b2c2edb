import { describeRequest } from '../history/describe-request.js';
import type { History } from '../history/history.js';
import type { Link } from '../history/traffic.js';
import type { Request } from '../kafka/protocol/apis.js';
import type { ProcessTable } from '../sim/processes/process-table.js';

/** What everyone is doing, for the message of a wait or a test that gives up. */
export class Activity {
  private readonly unanswered = new Map<Link, Request>();

  constructor(
    private readonly history: History,
    private readonly processes: ProcessTable,
  ) {
    history.watch({
      requested: (link, request) => this.unanswered.set(link, request),
      applied: (link, _request, response) => response === undefined && this.unanswered.delete(link),
      responded: (link) => this.unanswered.delete(link),
      closed: (link) => this.unanswered.delete(link),
    });
  }

  describe(): string {
    const requests = [...this.unanswered].map(([{ process, clientId, broker }, request]) => {
      const what = describeRequest(request, (id) => this.history.topicName(id));
      return `${process ?? `client "${clientId ?? ''}"`} is waiting on broker ${broker}: ${what}`;
    });
    const doings = [...this.processes.describe(), ...new Set(requests)].map((line) => `  ${line}`);
    const errors = this.processes.unobservedErrors().map(({ process, error }) => {
      return `${process} threw ${error instanceof Error ? error.stack : String(error)}`;
    });
    const now =
      doings.length > 0 ? `Now:\n${doings.join('\n')}` : 'No process is running, and no request is under way.';
    return [...errors, now, `Last events:\n${this.history.tail()}`].join('\n\n');
  }
}
