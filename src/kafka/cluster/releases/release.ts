import { type ApiName, stableVersions } from '../../protocol/apis.js';
import type { VersionRange } from '../../protocol/tables.js';
import type { Settings } from '../config/setting.js';
import type { FeatureLevels } from '../features.js';

/** What the brokers of one release of Kafka offer. */
export interface Release {
  /** The APIs that end at an older version than 4.3's, or at `null` if the release does not have them. */
  readonly lastVersions: Readonly<Partial<Record<ApiName, number | null>>>;
  readonly supportedFeatures: Readonly<Record<string, VersionRange>>;
  /** Of a newly formatted cluster. A feature that is left out is at 0. */
  readonly featureLevels: FeatureLevels;
  /** Its defaults, where they differ from 4.3's in a way that a client would run into. */
  readonly settings: Settings;
  readonly hasGroupSettings: boolean;
}

/** The versions of an API that a broker of this release accepts, less those that Kafka has since removed. */
export function versionsIn({ lastVersions }: Release, api: ApiName): VersionRange | undefined {
  const range = stableVersions(api);
  const last = lastVersions[api];
  if (last === undefined) return range;
  return last === null ? undefined : [range[0], last];
}
