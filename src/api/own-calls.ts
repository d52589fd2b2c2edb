import type { Address } from '../base/address.js';
import { KafkaDoubleError } from '../base/errors.js';
import type { History } from '../history/history.js';
import type { Upstream } from '../intercept/kafka/backend.js';
import {
  type ApiName,
  apiKey,
  createRequest,
  type Request,
  type RequestDraft,
  type ResponseBody,
  stableVersions,
} from '../kafka/protocol/apis.js';
import type { Driver } from '../sim/time/driver.js';
import type { Target } from '../targets/target.js';
import { BrokerUnreachableError } from './runtime.js';

const CLIENT_ID = 'kafka-double';
const READING_API = /^(Describe|List)|Describe$|^(Fetch|OffsetFetch|Metadata|ApiVersions|FindCoordinator)$/;

interface Line {
  readonly brokerId: number;
  readonly upstream: Upstream;
  lose: ((reason: string) => void) | undefined;
}

/** The harness's own connections to the brokers. They go round the listeners, and so round every fault. */
export class OwnCalls {
  private readonly lines = new Set<Line>();
  private newestVersions: Map<number, number> | undefined;
  private isClosed = false;

  constructor(
    private readonly target: Target,
    private readonly driver: Driver,
    private readonly history: History,
    private readonly addressOf: (brokerId: number) => Address,
    private readonly onChange: () => void,
  ) {}

  /** A cluster that someone else runs may be older than Kafka 4.3.1. */
  async learnVersions(brokerId: number): Promise<void> {
    const { apiKeys } = await this.call(brokerId, 'ApiVersions', {}, 0);
    this.newestVersions = new Map(apiKeys.map(({ apiKey, maxVersion }) => [apiKey, maxVersion]));
  }

  call<A extends ApiName>(
    brokerId: number,
    api: A,
    draft: RequestDraft<A>,
    version?: number,
  ): Promise<ResponseBody<A>> {
    return new Promise((resolve, reject) => {
      if (this.isClosed) throw new KafkaDoubleError('The cluster has stopped.');
      const lose = (reason: string) =>
        reject(new BrokerUnreachableError(`Broker ${brokerId} cannot be reached: ${reason}.`));
      if (!this.target.accepts(brokerId)) return lose('it is down');
      const newest = Math.min(stableVersions(api)[1], this.newestVersions?.get(apiKey(api)) ?? Infinity);
      const request = createRequest(api, draft, { version: version ?? newest, clientId: CLIENT_ID }) as Request;
      // A read changes nothing, and must not look as if it had, or a wait that reads would never rest.
      const isRead = READING_API.test(api);
      if (!isRead) this.onChange();
      const enter = isRead ? this.driver.look : this.driver.act;
      enter(() => {
        const line = this.idleLine(brokerId);
        line.lose = lose;
        line.upstream.send(request, undefined, (response) => {
          line.lose = undefined;
          if (!response) return reject(new TypeError('The harness sends no request that has no response'));
          this.history.recordOwnCall(request, response);
          resolve(response.body as ResponseBody<A>);
        });
      });
    });
  }

  close(): void {
    this.isClosed = true;
    for (const line of this.lines) {
      line.upstream.close();
      line.lose?.('the cluster has stopped');
    }
    this.lines.clear();
  }

  private idleLine(brokerId: number): Line {
    for (const line of this.lines) if (line.brokerId === brokerId && !line.lose) return line;
    const upstream = this.target.connect(brokerId, {
      owner: { presence: 'simulated' },
      addressOf: this.addressOf,
      closed: (reason) => {
        this.lines.delete(line);
        line.lose?.(reason);
      },
    });
    const line: Line = { brokerId, upstream, lose: undefined };
    this.lines.add(line);
    return line;
  }
}
