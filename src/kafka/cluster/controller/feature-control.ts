import { ELIGIBLE_LEADER_REPLICAS, type FeatureLevels, KRAFT_VERSION, METADATA_VERSION } from '../features.js';
import type { Controller } from './controller.js';
import { featureRecords } from './metadata-log.js';
import { Refusal } from './refusal.js';

export const UpgradeType = { upgrade: 1, safeDowngrade: 2, unsafeDowngrade: 3 } as const;

/** The levels of `metadata.version` that changed the metadata's format. There is no way back below one. */
const FORMAT_CHANGES = [7, 8, 11, 13, 14, 15, 17, 23, 30];
const FIRST_METADATA_VERSION_WITH_ELR = 23;

export interface FeatureUpdate {
  readonly feature: string;
  readonly maxVersionLevel: number;
  readonly upgradeType: number;
}

/** Makes all of the updates, or none. */
export function updateFeatures(
  controller: Controller,
  updates: readonly FeatureUpdate[],
  validateOnly: boolean,
): Refusal | undefined {
  const wanted = Object.fromEntries(updates.map(({ feature, maxVersionLevel }) => [feature, maxVersionLevel]));
  const proposed = { ...controller.image.featureLevels, ...wanted };
  // Of a feature that is named twice, the last update counts.
  for (const update of new Map(updates.map((update) => [update.feature, update])).values()) {
    const problem = updateProblem(controller, update, proposed);
    if (problem === undefined) continue;
    const message = `${update.feature} cannot be set to ${update.maxVersionLevel}: ${problem}.`;
    return new Refusal('INVALID_UPDATE_VERSION', message);
  }
  if (validateOnly) return undefined;
  if (wanted[ELIGIBLE_LEADER_REPLICAS]) controller.configs.pinMinIsr();
  controller.commit(featureRecords(wanted));
  return undefined;
}

function updateProblem(
  { image, log }: Controller,
  { feature, maxVersionLevel: level, upgradeType }: FeatureUpdate,
  proposed: FeatureLevels,
): string | undefined {
  const { supportedFeatures } = log.format.release;
  const range = Object.hasOwn(supportedFeatures, feature) ? supportedFeatures[feature] : undefined;
  if (!range) return `the features are ${Object.keys(supportedFeatures).join(', ')}`;
  if (upgradeType < UpgradeType.upgrade || upgradeType > UpgradeType.unsafeDowngrade) {
    return `there is no upgrade type ${upgradeType}`;
  }
  if (level < range[0] || level > range[1]) return `its levels are ${range[0]} to ${range[1]}`;
  const current = image.featureLevels[feature] ?? 0;
  const isUpgrade = upgradeType === UpgradeType.upgrade;
  if (level < current && isUpgrade) return `it is at ${current}, so ask for a downgrade`;
  if (level > current && !isUpgrade) return `it is at ${current}, so ask for an upgrade`;
  if (feature === KRAFT_VERSION && level < current) return 'it can never be downgraded';
  if (feature === METADATA_VERSION && FORMAT_CHANGES.some((change) => level < change && change <= current)) {
    return "the metadata's format has changed since, and some of it could be lost";
  }
  const metadataVersion = proposed[METADATA_VERSION] ?? 0;
  if (feature === ELIGIBLE_LEADER_REPLICAS && level > 0 && metadataVersion < FIRST_METADATA_VERSION_WITH_ELR) {
    return `it needs ${METADATA_VERSION} ${FIRST_METADATA_VERSION_WITH_ELR}`;
  }
  return undefined;
}
