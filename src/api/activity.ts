import { describeRequest } from '../history/describe-request.js';
import type { History } from '../history/history.js';
import type { Link } from '../history/traffic.js';
import { watchUnanswered } from '../history/unanswered.js';
import type { Request } from '../kafka/protocol/apis.js';
import type { ProcessTable } from '../sim/processes/process-table.js';
import type { Holds } from '../sim/time/holds.js';

/** What everyone is doing, for the message of a wait or a test that gives up. */
export class Activity {
  private readonly unanswered: ReadonlyMap<Link, Request>;

  constructor(
    private readonly history: History,
    private readonly processes: Pick<ProcessTable, 'describe' | 'describeOutput' | 'unobservedErrors'>,
    private readonly holds: Pick<Holds, 'describe'>,
  ) {
    this.unanswered = watchUnanswered(history);
  }

  describe(): string {
    const requests = [...this.unanswered].map(([{ process, clientId, broker }, request]) => {
      const what = describeRequest(request, (id) => this.history.topicName(id));
      return `${process ?? `client "${clientId ?? ''}"`} is waiting on broker ${broker}: ${what}`;
    });
    const doings = [...this.processes.describe(), ...this.holds.describe(), ...new Set(requests)].map(
      (line) => `  ${line}`,
    );
    const errors = this.processes.unobservedErrors().map(({ process, error }) => {
      return `${process} threw ${error instanceof Error ? error.stack : String(error)}`;
    });
    const now =
      doings.length > 0 ? `Now:\n${doings.join('\n')}` : 'No process is running, and no request is under way.';
    return [...errors, now, this.describePast()].join('\n\n');
  }

  describePast(): string {
    return [...this.processes.describeOutput(), `Last events:\n${this.history.tail()}`].join('\n\n');
  }
}
