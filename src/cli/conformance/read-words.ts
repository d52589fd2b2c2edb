import { type Address, parseAddress } from '../../base/address.js';
import { UsageError } from '../usage-error.js';

/** Undefined unless all of it is host:port, or several with commas between them. */
export function parseAddresses(text: string): Address[] | undefined {
  const addresses = text.split(',').map(parseAddress);
  return addresses.every((address) => address !== undefined) ? addresses : undefined;
}

/** Sorts the command's words into the address and the files, of `allFiles`, that they choose. */
export function readWords(words: readonly string[], allFiles: readonly string[]) {
  const [address, second] = words.filter(parseAddresses);
  if (second) throw new UsageError('There are two addresses. Join those of one cluster with a comma and no space.');
  const chosen = words
    .filter((word) => word !== address)
    .flatMap((word) => {
      const part = word.replaceAll('\\', '/').replace(/^\.\//, '').toLowerCase();
      const files = allFiles.filter((file) => file.includes(part));
      // Or a mistyped address would have a launched Kafka judged in the service's place.
      if (files.length > 0) return files;
      const shown = JSON.stringify(word.replace(/[^/]*@/, '…@'));
      throw new UsageError(`${shown} is neither host:port nor part of a spec's path, such as specs/eos.`);
    });
  return { address, files: chosen.length > 0 ? [...new Set(chosen)] : allFiles };
}
