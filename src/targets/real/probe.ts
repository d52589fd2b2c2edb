import { ProxyUpstream } from '../../intercept/kafka/proxy-upstream.js';
import type { Route } from '../../intercept/kafka/route.js';
import {
  type ApiName,
  createRequest,
  type Request,
  type RequestDraft,
  type ResponseBody,
} from '../../kafka/protocol/apis.js';
import { afterRealTime } from '../../sim/time/real-time.js';

const ANSWER_TIMEOUT_MS = 5_000;

/** The live brokers in a broker's metadata. None if it does not answer, or belongs to another cluster. */
export async function brokersKnownTo(route: Route, clusterId: string): Promise<number[]> {
  const metadata = await ask(route, 'Metadata', { topics: [] }).catch(() => undefined);
  return metadata?.clusterId === clusterId ? metadata.brokers.map(({ nodeId }) => nodeId) : [];
}

/** Whether a controller answers as the leader of its quorum. */
export async function leadsQuorum(route: Route): Promise<boolean> {
  const topics = [{ topicName: '__cluster_metadata', partitions: [{ partitionIndex: 0 }] }];
  const quorum = await ask(route, 'DescribeQuorum', { topics }).catch(() => undefined);
  return quorum?.topics[0]?.partitions[0]?.errorCode === 0;
}

/** One request on a connection of its own. */
export function ask<A extends ApiName>(route: Route, api: A, draft: RequestDraft<A>): Promise<ResponseBody<A>> {
  return new Promise((resolve, reject) => {
    const end = () => {
      timer.cancel();
      upstream.close();
    };
    const giveUp = (reason: string) => {
      end();
      reject(new Error(`${api} was not answered: ${reason}`));
    };
    const timer = afterRealTime(ANSWER_TIMEOUT_MS, () => giveUp('it took too long'));
    const upstream = new ProxyUpstream(route, { closed: giveUp });
    upstream.send(createRequest(api, draft, { clientId: 'kafka-double' }) as Request, undefined, (response) => {
      end();
      resolve(response?.body as ResponseBody<A>);
    });
  });
}
