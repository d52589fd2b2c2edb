// A set-up file: notes which requests each spec file gets to a broker of the double.
import { afterAll } from 'vitest';
import { BrokerConnection } from '../../src/kafka/broker/connection.js';

const requests = {};
const { handle } = BrokerConnection.prototype;

BrokerConnection.prototype.handle = function (request, ...rest) {
  requests[request.api] ??= {};
  requests[request.api][request.version] = true;
  handle.call(this, request, ...rest);
};

// biome-ignore lint/correctness/noEmptyPattern: Vitest reads a hook's fixtures from this pattern
afterAll(({}, file) => {
  BrokerConnection.prototype.handle = handle;
  file.meta.requests = requests;
});
