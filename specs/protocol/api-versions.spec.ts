import { describe, expect } from 'vitest';
import { apiName, stableVersions } from '../../src/kafka/protocol/apis.js';
import { decodeResponse } from '../../src/kafka/protocol/frames.js';
import { Errors } from '../support/raw-client.js';
import { test } from '../support/test.js';

const SOFTWARE = { clientSoftwareName: 'raw', clientSoftwareVersion: '1.0' };

describe.concurrent('ApiVersions', () => {
  test('offers each API at the versions of its schema', async ({ raw }) => {
    const { apiKeys } = await (await raw.connect()).call('ApiVersions', SOFTWARE);
    const offered = Object.fromEntries(apiKeys.map((api) => [apiName(api.apiKey), [api.minVersion, api.maxVersion]]));
    const { Produce, ...others } = offered;
    expect(Produce).toEqual([0, 13]);
    expect(others).toMatchObject({ Fetch: [4, 18], InitProducerId: [0, 5], JoinGroup: [0, 9] });
    expect(others).toEqual(Object.fromEntries(Object.keys(others).map((api) => [api, stableVersions(api)])));
  });

  test('offers 75 APIs, which do not include telemetry', async ({ raw }) => {
    const { apiKeys } = await (await raw.connect()).call('ApiVersions', SOFTWARE);
    expect(apiKeys).toHaveLength(75);
    expect(apiKeys.map(({ apiKey }) => apiName(apiKey))).not.toContain('PushTelemetry');
  });

  test('answers a version that is too new in version 0, and stays usable', async ({ kafka, raw }) => {
    const connection = await raw.connect();
    const frame = connection.frame('ApiVersions', SOFTWARE, 4, 42);
    frame.writeInt16BE(99, 6);
    const answer = connection.nextFrame();
    connection.write(frame);
    expect(decodeResponse('ApiVersions', 0, await kafka.wait(answer))).toMatchObject({
      correlationId: 42,
      body: { errorCode: Errors.UNSUPPORTED_VERSION, apiKeys: [{ apiKey: 18, minVersion: 0, maxVersion: 4 }] },
    });
    expect((await connection.call('ApiVersions', SOFTWARE)).errorCode).toBe(Errors.NONE);
  });

  test.for(['', 'two words', '-dash', 'dot.'])('refuses the software name "%s"', async (name, { raw }) => {
    const answer = await (await raw.connect()).call('ApiVersions', { ...SOFTWARE, clientSoftwareName: name });
    expect(answer).toMatchObject({ errorCode: Errors.INVALID_REQUEST, apiKeys: [] });
  });

  test('tells the features, and hides those that may be 0 from version 3', async ({ raw }) => {
    const connection = await raw.connect();
    const newest = await connection.call('ApiVersions', SOFTWARE, 4);
    expect(newest.supportedFeatures).toContainEqual({ name: 'transaction.version', minVersion: 0, maxVersion: 2 });
    expect(newest.finalizedFeatures).toContainEqual({
      name: 'transaction.version',
      minVersionLevel: 2,
      maxVersionLevel: 2,
    });
    expect(newest.supportedFeatures).toContainEqual({ name: 'kraft.version', minVersion: 0, maxVersion: 1 });
    const older = await connection.call('ApiVersions', SOFTWARE, 3);
    expect(older.supportedFeatures).toEqual([{ name: 'metadata.version', minVersion: 7, maxVersion: 30 }]);
  });
});
