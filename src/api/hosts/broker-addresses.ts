import type { Address } from '../../base/address.js';

const KAFKA_PORT = 9092;

/** Where hosted services have their brokers, and nothing else. */
const HOSTED: readonly (readonly [host: RegExp, ports: readonly number[]])[] = [
  [/\.confluent\.cloud$/i, [KAFKA_PORT]],
  // Event Hubs
  [/\.servicebus\.(windows\.net|usgovcloudapi\.net|chinacloudapi\.cn)$/i, [9093]],
  // MSK: TLS, SCRAM and IAM, each private and public
  [/\.kafka(-serverless)?\.[\w-]+\.amazonaws\.com(\.cn)?$/i, [9094, 9096, 9098, 9194, 9196, 9198]],
];

/** Whether only a Kafka broker would be at this address. */
export function isBrokerAddress({ host, port }: Address): boolean {
  return port === KAFKA_PORT || HOSTED.some(([hosts, ports]) => ports.includes(port) && hosts.test(host));
}

export function isHostedName(host: string): boolean {
  return HOSTED.some(([hosts]) => hosts.test(host));
}
