import { readClusterOptions } from '../../../src/cli/cluster-options.js';
import { CommandLine } from '../../../src/cli/command-line.js';
import { readDeployment } from '../../../src/cli/deployment/read-deployment.js';
import { fileWith } from './run-command.js';

/** What `serve` makes of a server.properties, variables and flags. */
export async function readOptions({ content, env = {}, flags = [] }) {
  const deployment = readDeployment(content === undefined ? undefined : fileWith(content), env);
  return { ...(await readClusterOptions(new CommandLine(flags), deployment, env)), warning: deployment.warning() };
}
