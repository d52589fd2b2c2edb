import type { Blueprint } from '../../kafka/cluster/blueprint.js';
import { assembleCluster } from './assemble.js';
import { openContainerRuntime } from './container/container-runtime.js';
import { connectToDocker, dockerAnswers } from './container/docker.js';
import { withClassArchive } from './jvm/class-archive.js';
import { kafkaJava } from './jvm/java.js';
import { openJvmRuntime } from './jvm/jvm-runtime.js';
import { refuseReservedSettings } from './node-settings.js';
import { PortTakenError } from './ports.js';
import type { RealCluster } from './real-cluster.js';

const MAX_ATTEMPTS = 3;

/** Launches one controller and the blueprint's brokers. Resolves once every broker knows of all the others. */
export async function launchRealCluster(
  kind: 'real' | 'container' | 'jvm',
  blueprint: Blueprint,
): Promise<RealCluster> {
  refuseReservedSettings(blueprint.config);
  const inContainers = kind === 'container' || (kind === 'real' && (await dockerAnswers()));
  for (let attempt = 1; ; attempt++) {
    const runtime = inContainers
      ? openContainerRuntime(await connectToDocker())
      : openJvmRuntime(await withClassArchive(await kafkaJava()));
    try {
      return await assembleCluster(runtime, blueprint);
    } catch (error) {
      if (!(error instanceof PortTakenError) || attempt === MAX_ATTEMPTS) throw error;
    }
  }
}
