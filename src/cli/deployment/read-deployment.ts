import { Deployment } from './deployment.js';
import { type Environment, readEnvironment } from './environment.js';
import { renameOldKeys } from './keys.js';
import { readServerProperties } from './properties.js';

/** As in Apache's image, variables win over the file. */
export function readDeployment(path: string | undefined, env: Environment): Deployment {
  const deployment = new Deployment([
    ...(path === undefined ? [] : readServerProperties(path)),
    ...readEnvironment(env),
  ]);
  renameOldKeys(deployment);
  return deployment;
}
