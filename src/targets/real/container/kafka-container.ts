import type { GenericContainer, StartupStatus } from 'testcontainers';
import { LOOPBACK } from '../../../base/address.js';
import { KAFKA_IMAGE } from '../kafka-version.js';
import { formatProperties } from '../properties.js';
import { formatArguments, type NodePlan } from '../runtime.js';
import type { Docker } from './docker.js';

/** A volume of the image, which its user may write to. It outlasts a restart of the container. */
export const IMAGE_LOG_DIRECTORY = '/var/lib/kafka/data';
export const IMAGE_ENVIRONMENT = { KAFKA_HEAP_OPTS: '-Xmx1g' };

const PROPERTIES_FILE = '/tmp/server.properties';
// The image's own launcher cannot set feature levels. `exec` lets the runtime's signals reach the JVM.
const SCRIPT = [
  `printf %s "$SERVER_PROPERTIES" > ${PROPERTIES_FILE}`,
  '/opt/kafka/bin/kafka-storage.sh "$@"',
  `exec /opt/kafka/bin/kafka-server-start.sh ${PROPERTIES_FILE}`,
].join(' && ');

/** Describes a node's container. `onCreated` hears its id before it starts, so that a failed one can be removed too. */
export function kafkaContainer(
  { GenericContainer, StartupCheckStrategy }: Docker['testcontainers'],
  plan: NodePlan,
  onCreated: (id: string) => void,
): GenericContainer {
  class KafkaContainer extends GenericContainer {
    protected override async beforeContainerCreated(): Promise<void> {
      // testcontainers would publish on every interface.
      this.hostConfig.PortBindings = Object.fromEntries(
        plan.ports.map((port) => [`${port}/tcp`, [{ HostIp: LOOPBACK, HostPort: String(port) }]]),
      );
      // With a terminal the log is plain text, without Docker's framing.
      this.createOpts.Tty = true;
    }

    protected override async containerCreated(id: string): Promise<void> {
      onCreated(id);
    }
  }

  // Readiness is asked of Kafka itself, the same way on every runtime.
  class NoWait extends StartupCheckStrategy {
    override async checkStartupState(): Promise<StartupStatus> {
      return 'SUCCESS';
    }
  }

  return new KafkaContainer(KAFKA_IMAGE)
    .withExposedPorts(...plan.ports)
    .withEnvironment({ ...IMAGE_ENVIRONMENT, SERVER_PROPERTIES: formatProperties(plan.settings) })
    .withEntrypoint(['bash', '-c', SCRIPT, 'kafka'])
    .withCommand(formatArguments(plan, PROPERTIES_FILE))
    .withWaitStrategy(new NoWait());
}
