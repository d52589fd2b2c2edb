import { type Address, formatAddress } from '../../base/address.js';
import { KafkaDoubleError, UnsupportedOnTargetError } from '../../base/errors.js';
import { ProxyUpstream } from '../../intercept/kafka/proxy-upstream.js';
import { createRequest } from '../../kafka/protocol/apis.js';
import { afterRealTime } from '../../sim/time/real-time.js';
import type { Machines } from '../machines.js';
import type { ReachableCluster } from '../proxied-target.js';

const ANSWER_TIMEOUT_MS = 15_000;
/** Old enough for any broker that is still in use. */
const METADATA_VERSION = 4;

/** The brokers that one address knows, as they advertise themselves. */
function askForBrokers(address: Address): Promise<Map<number, Address>> {
  return new Promise((resolve, reject) => {
    const brokers = new Map<number, Address>();
    const giveUp = (reason: string) => {
      timer.cancel();
      upstream.close();
      reject(new Error(`${formatAddress(address)}: ${reason}`));
    };
    const timer = afterRealTime(ANSWER_TIMEOUT_MS, () => giveUp(`no answer in ${ANSWER_TIMEOUT_MS / 1000} s`));
    const upstream = new ProxyUpstream(address, { closed: giveUp });
    upstream.send(createRequest('Metadata', { topics: [] }, { version: METADATA_VERSION }), undefined, (response) => {
      if (response?.api === 'Metadata') {
        for (const { nodeId, host, port } of response.body.brokers) brokers.set(nodeId, { host, port });
      }
      if (brokers.size === 0) return giveUp('it lists no broker');
      timer.cancel();
      upstream.close();
      resolve(brokers);
    });
  });
}

function refuse(feature: string): () => Promise<never> {
  const reason = "kafka-double did not start these brokers. Use the target 'real'";
  return () => Promise.reject(new UnsupportedOnTargetError(feature, 'external', reason));
}

const machines: Machines = {
  stopBroker: refuse('Stopping a broker'),
  crashBroker: refuse('Crashing a broker'),
  startBroker: refuse('Restarting a broker'),
  isolateBroker: refuse('Isolating a broker from the others'),
  stallReplication: refuse('Stalling replication'),
  // Neither of the two that it undoes can have happened.
  healBroker: async () => {},
  stopController: refuse('Stopping the controller'),
  startController: refuse('Restarting the controller'),
  readMetadataLog: refuse('Reading the metadata log'),
};

/** A cluster that someone else runs. It is left running, with all that was written to it. */
export async function externalCluster(bootstrap: readonly Address[]): Promise<ReachableCluster> {
  const failures: string[] = [];
  for (const address of bootstrap) {
    try {
      return { kind: 'external', addresses: await askForBrokers(address), machines, stop: async () => {} };
    } catch (error) {
      failures.push((error as Error).message);
    }
  }
  throw new KafkaDoubleError(
    `No Kafka broker answers at the target (${failures.join('; ')}). Start one with a plaintext listener there, or use the target 'double' or 'real'.`,
  );
}
