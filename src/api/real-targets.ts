import { UnsupportedOnTargetError } from '../base/errors.js';
import { externalCluster } from '../targets/external/external-cluster.js';
import { proxiedTarget } from '../targets/proxied-target.js';
import type { Target } from '../targets/target.js';
import type { Runtime } from './runtime.js';
import type { Settings } from './settings.js';

const BROKER_RESOURCE = 4;
const NOT_OURS = "kafka-double did not start these brokers. Use the target 'real'";

/** Launches or finds the real cluster that the settings name. `undefined` for the double. */
export async function openRealTarget(settings: Settings): Promise<Target | undefined> {
  const { target, blueprint, brokerCount } = settings;
  if (target === 'double') return undefined;
  const kind = typeof target === 'string' ? target : 'external';
  if (settings.now !== undefined) throw new UnsupportedOnTargetError('The option "now"', kind, 'its time is real');
  if (typeof settings.clock === 'object') throw new UnsupportedOnTargetError('A fake clock', kind, 'its time is real');
  if (blueprint.security?.tokens?.judge) {
    throw new UnsupportedOnTargetError('The option "security.oauth"', kind, "it has Kafka's default validator");
  }
  for (const [name, passwords] of blueprint.security?.users ?? []) {
    if (!/,|^[\s"]|[\s"]$/.test(name) || Object.keys(passwords).join() === 'PLAIN') continue;
    throw new UnsupportedOnTargetError(`SCRAM for "${name}"`, kind, "Kafka's storage tool cannot read that name");
  }

  if (typeof target === 'string') {
    // Most runs never need the launchers.
    const { launchRealCluster } = await import('../targets/real/launch.js');
    return proxiedTarget(await launchRealCluster(target, blueprint), blueprint.config);
  }
  if (blueprint.security?.listeners.some(({ protocol }) => protocol !== 'PLAINTEXT')) {
    throw new UnsupportedOnTargetError('The option "security"', kind, NOT_OURS);
  }
  if (blueprint.racks.size > 0) throw new UnsupportedOnTargetError('The option "racks"', kind, NOT_OURS);
  if (Object.keys(blueprint.features).length > 0) {
    throw new UnsupportedOnTargetError('The option "features"', kind, NOT_OURS);
  }
  const cluster = await externalCluster(target);
  if (brokerCount !== undefined && brokerCount !== cluster.addresses.size) {
    throw new UnsupportedOnTargetError(`"brokers: ${brokerCount}"`, kind, `it has ${cluster.addresses.size}`);
  }
  return proxiedTarget(cluster, blueprint.config);
}

/** Nothing can be set on a cluster that someone else runs, but it may already have what the test asks for. */
export async function checkExternalConfig(runtime: Runtime, config: Readonly<Record<string, string>>): Promise<void> {
  const configurationKeys = Object.keys(config);
  for (const brokerId of configurationKeys.length > 0 ? runtime.target.brokerIds : []) {
    const resource = { resourceType: BROKER_RESOURCE, resourceName: String(brokerId), configurationKeys };
    const { results } = await runtime.call(brokerId, 'DescribeConfigs', { resources: [resource] });
    for (const [key, wanted] of Object.entries(config)) {
      const actual = results[0]?.configs.find(({ name }) => name === key)?.value;
      if (actual === wanted) continue;
      throw new UnsupportedOnTargetError(`Setting ${key}=${wanted}`, 'external', `it has ${actual}, and ${NOT_OURS}`);
    }
  }
}
