import { InvalidOptionError, UnsupportedOnTargetError } from '../base/errors.js';
import { type FeatureLevels, KRAFT_VERSION, METADATA_VERSION } from '../kafka/cluster/features.js';
import { DEFAULT_VERSION, type KafkaVersion, RELEASES } from '../kafka/cluster/releases/releases.js';
import { checkChoice, invalid, isObject } from './handles/arguments.js';

interface VersionOptions {
  readonly version?: KafkaVersion | undefined;
  readonly features?: FeatureLevels | undefined;
}

/** The options `version` and `features`, as a blueprint has them. */
export function readVersion(
  { version = DEFAULT_VERSION, features = {} }: VersionOptions,
  target: string | readonly unknown[],
): { version?: KafkaVersion; features: FeatureLevels } {
  checkChoice('version', version, Object.keys(RELEASES));
  checkFeatures(features, version);
  if (version === DEFAULT_VERSION) return { features };
  if (target === 'double') return { version, features };
  const [kind, reason] =
    typeof target === 'string'
      ? [target, `it runs Kafka ${DEFAULT_VERSION}`]
      : ['external', 'kafka-double did not start these brokers'];
  throw new UnsupportedOnTargetError(`"version: '${version}'"`, kind, reason);
}

function checkFeatures(features: unknown, version: KafkaVersion): void {
  if (!isObject(features)) throw invalid('features', "an object such as { 'transaction.version': 1 }", features);
  const ranges = new Map(Object.entries(RELEASES[version].supportedFeatures));
  for (const fixed of [KRAFT_VERSION, METADATA_VERSION]) ranges.delete(fixed);
  for (const [name, level] of Object.entries(features)) {
    const highest = ranges.get(name)?.[1];
    if (highest === undefined) {
      const advice = ranges.size > 0 ? `Use any of ${[...ranges.keys()].join(', ')}` : 'It has none that can be set';
      throw new InvalidOptionError(`features.${name}`, `there is no such field for Kafka ${version}. ${advice}.`);
    }
    if (!Number.isInteger(level) || Number(level) < 0 || Number(level) > highest) {
      throw invalid(`features.${name}`, `a level from 0 to ${highest}`, level);
    }
  }
}
