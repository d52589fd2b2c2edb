import { type Address, formatAddress } from '../../../base/address.js';
import { KafkaDoubleError } from '../../../base/errors.js';
import { printable } from '../render.js';
import type { Access } from './access.js';
import { Connection } from './connection.js';

const METADATA_TIMEOUT_MS = 15_000;
const UNTRUSTED = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)/;
const HUNG_UP = /closed the connection|not Kafka's|ECONNRESET|EPIPE|no answer/;

/** A cluster that someone else runs, and the way into it. */
export class Service {
  private constructor(
    private readonly brokers: ReadonlyMap<number, Address>,
    private readonly access: Access,
  ) {}

  /** Signs in to every broker once, so that a mistake shows before any spec runs. */
  static async find(bootstrap: readonly Address[], access: Access): Promise<Service> {
    const asked = bootstrap.map((address) => askForBrokers(address, access).catch(explained(address, access)));
    const brokers = await Promise.any(asked).catch(({ errors }: AggregateError) => {
      throw new KafkaDoubleError(errors.map(({ message }) => message).join('\n'));
    });
    const service = new Service(brokers, access);
    await Promise.all(service.brokerIds.map(async (id) => (await service.connect(id)).close()));
    return service;
  }

  get brokerIds(): number[] {
    return [...this.brokers.keys()].sort((a, b) => a - b);
  }

  connect(brokerId: number): Promise<Connection> {
    const address = this.brokers.get(brokerId) as Address;
    const whose = `, which broker ${brokerId} advertises`;
    return Connection.open(address, this.access).catch(explained(address, this.access, whose));
  }
}

async function askForBrokers(address: Address, access: Access): Promise<Map<number, Address>> {
  const connection = await Connection.open(address, access);
  const { brokers } = await connection
    .call('Metadata', { topics: [] }, METADATA_TIMEOUT_MS)
    .finally(() => connection.close());
  if (brokers.length === 0) throw new Error('it lists no broker');
  return new Map(brokers.map(({ nodeId, host, port }) => [nodeId, { host, port }]));
}

function explained(address: Address, access: Access, whose = '') {
  return (error: NodeJS.ErrnoException & { reason?: string }): never => {
    const problem = error.reason ?? (error.message || String(error.code));
    const advice = adviceOn(`${error.code} ${problem}`, access);
    throw new KafkaDoubleError(printable(`Cannot use ${formatAddress(address)}${whose}: ${problem}.${advice}`));
  };
}

function adviceOn(problem: string, { tls, login }: Access): string {
  if (UNTRUSTED.test(problem)) return ' Name the authority that signed its certificate with --ca FILE.';
  if (/certificate required|bad certificate/.test(problem))
    return " It wants a client's certificate: --cert and --key.";
  if (/TLS handshake|disconnected before|wrong version/.test(problem)) return ' Is that a listener without TLS?';
  const lacking = [...(tls ? [] : ['TLS (--tls)']), ...(login ? [] : ['SASL (--user)'])];
  return HUNG_UP.test(problem) && lacking.length > 0 ? ` Does it need ${lacking.join(' or ')}?` : '';
}
