import { type Release, versionsIn } from '../../cluster/releases/release.js';
import { type ApiName, apiKey, createResponse, type Response, stableVersions } from '../../protocol/apis.js';
import { Errors } from '../../protocol/error-codes.js';
import type { VersionRange } from '../../protocol/tables.js';
import type { Handler } from '../handler.js';

const SOFTWARE_LABEL = /^[a-zA-Z0-9](?:[a-zA-Z0-9\-.]*[a-zA-Z0-9])?$/;

/** Kafka advertises these only where a plug-in takes the clients' metrics. */
const UNADVERTISED: readonly ApiName[] = ['GetTelemetrySubscriptions', 'PushTelemetry'];

type Offer = { apiKey: number; minVersion: number; maxVersion: number };

function advertise(api: ApiName, [minVersion, maxVersion]: VersionRange): Offer {
  // Old librdkafka turns compression off unless Produce starts at 0, so Kafka claims versions that it refuses.
  return { apiKey: apiKey(api), minVersion: api === 'Produce' ? 0 : minVersion, maxVersion };
}

export function apiVersionsHandler(otherApis: readonly ApiName[]): Handler<'ApiVersions'> {
  const apis = [...otherApis, 'ApiVersions' as const].filter((api) => !UNADVERTISED.includes(api));
  const offers = new Map<Release, Offer[]>();
  const offersOf = (release: Release) =>
    apis
      .flatMap((api) => {
        const range = versionsIn(release, api);
        return range ? [advertise(api, range)] : [];
      })
      .sort((a, b) => a.apiKey - b.apiKey);

  return ({ clientSoftwareName, clientSoftwareVersion }, { version, broker, connection, respond }) => {
    if (version >= 3) {
      if (!(SOFTWARE_LABEL.test(clientSoftwareName) && SOFTWARE_LABEL.test(clientSoftwareVersion))) {
        respond({ errorCode: Errors.INVALID_REQUEST });
        return;
      }
      connection.software = { name: clientSoftwareName, version: clientSoftwareVersion };
    }
    const { release, metadata } = broker;
    const apiKeys = offers.get(release) ?? offersOf(release);
    offers.set(release, apiKeys);
    respond({
      apiKeys,
      supportedFeatures: Object.entries(release.supportedFeatures)
        .map(([name, [minVersion, maxVersion]]) => ({ name, minVersion, maxVersion }))
        // Clients from before version 4 reject a minimum of 0.
        .filter(({ minVersion }) => version >= 4 || minVersion > 0),
      finalizedFeaturesEpoch: metadata.offset,
      finalizedFeatures: Object.entries(metadata.featureLevels)
        .filter(([, level]) => level > 0)
        .map(([name, level]) => ({ name, minVersionLevel: level, maxVersionLevel: level })),
    });
  };
}

/** In version 0, which every client can read, with the versions that it may try instead. */
export function unsupportedApiVersions(correlationId: number): Response {
  return createResponse(
    { api: 'ApiVersions', version: 0, correlationId },
    { errorCode: Errors.UNSUPPORTED_VERSION, apiKeys: [advertise('ApiVersions', stableVersions('ApiVersions'))] },
  );
}
