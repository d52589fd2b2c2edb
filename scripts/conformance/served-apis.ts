import { handlers } from '../../src/kafka/broker/handlers/index.js';
import { apiKey, stableVersions } from '../../src/kafka/protocol/apis.js';

export const SERVED_APIS = Object.keys(handlers)
  .map((api) => {
    const [first, last] = stableVersions(api);
    return { key: apiKey(api), api, versions: Array.from({ length: last - first + 1 }, (_, index) => first + index) };
  })
  .sort((a, b) => a.key - b.key);
