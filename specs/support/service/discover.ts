import { parseAddress } from '../../../src/base/address.js';
import { externalCluster } from '../../../src/targets/external/external-cluster.js';

/** The user's mistake needs no stack, and Vitest would stumble over one and lose the message. */
function refuse(message: string): never {
  throw Object.assign(new Error(message), { stack: '' });
}

export async function brokerIdsAt(target: string) {
  const addresses = target.split(',').map(parseAddress);
  if (!addresses.every((address) => address !== undefined)) {
    refuse(`${JSON.stringify(target)} is no address. Give host:port, or several with commas between them.`);
  }
  const cluster = await externalCluster(addresses).catch(({ message }) => refuse(message));
  return [...cluster.addresses.keys()].sort((a, b) => a - b);
}
