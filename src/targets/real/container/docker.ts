import type * as Testcontainers from 'testcontainers';
import { KafkaDoubleError } from '../../../base/errors.js';
import { loadTestcontainers } from './load-testcontainers.js';

const LOCAL_HOSTS = new Set(['localhost', '127.0.0.1', '::1']);
const ALTERNATIVE = 'The "jvm" target needs only Java.';

export interface Docker {
  readonly testcontainers: typeof Testcontainers;
  readonly client: Testcontainers.ContainerRuntimeClient;
}

export async function connectToDocker(): Promise<Docker> {
  const testcontainers = await loadTestcontainers().catch((cause: unknown) => {
    const advice = `Run "npm install --save-dev testcontainers@11". ${ALTERNATIVE}`;
    throw new KafkaDoubleError(`The container target cannot load the package testcontainers. ${advice}`, { cause });
  });
  const client = await testcontainers.getContainerRuntimeClient().catch((cause: unknown) => {
    const advice = `Start Docker, or set DOCKER_HOST. ${ALTERNATIVE}`;
    throw new KafkaDoubleError(`The container target found no Docker engine that answers. ${advice}`, { cause });
  });
  const { host } = client.info.containerRuntime;
  if (LOCAL_HOSTS.has(host)) return { testcontainers, client };
  throw new KafkaDoubleError(
    `The container target publishes ports on loopback only, so it cannot use the Docker engine at ${host}. ${ALTERNATIVE}`,
  );
}

export function dockerAnswers(): Promise<boolean> {
  return connectToDocker().then(
    () => true,
    () => false,
  );
}
