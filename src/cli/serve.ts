import { once } from 'node:events';
import { inspect } from 'node:util';
import { isLoopback } from '../base/address.js';
import { KafkaDoubleError } from '../base/errors.js';
import { NO_SECURITY, type Security, usesSasl } from '../kafka/cluster/security/listeners.js';
import { writeClientConfig } from './client-config.js';
import { type ClusterOptions, readClusterOptions } from './cluster-options.js';
import type { CommandLine } from './command-line.js';
import { readDeployment } from './deployment/read-deployment.js';
import { RunningCluster } from './running-cluster.js';
import { openControlPort } from './side-ports.js';
import { inTermsOfFlags } from './start-errors.js';
import type { Terminal } from './terminal.js';

const OWN_BUG = 'This is a bug in kafka-double. The cluster goes on, but its state is in doubt.';
const NO_USERS = 'kafka-double: A listener asks for a password, but there is no user. Add --user NAME:PASSWORD.';

/** Runs a cluster until it is told to stop. A failure inside it is reported at once, and again by the exit code. */
export async function serve(line: CommandLine, terminal: Terminal): Promise<void> {
  const [controlPort, registryPort] = [line.port('control-port'), line.port('registry-port')];
  const deployment = readDeployment(line.text('config-file'), process.env);
  const options = await readClusterOptions(line, deployment, process.env);
  const warning = deployment.warning();
  if (warning) terminal.warn(`kafka-double: ${warning}`);
  const { stopSignal } = terminal;
  let hasFailed = false;
  const onFailure = (error: unknown) => {
    hasFailed = true;
    terminal.warn(
      `kafka-double: ${error instanceof KafkaDoubleError ? error.message : `${OWN_BUG}\n${inspect(error)}`}`,
    );
  };
  const hooks = { allowsUnusedRules: true, onFailure };
  const running = await RunningCluster.start(options, hooks).catch((error) =>
    Promise.reject(inTermsOfFlags(error, line, deployment.hasVariables)),
  );
  let control: { url: string; close(): void } | undefined;
  try {
    const { kafka, status } = running.cluster;
    if (controlPort !== undefined) control = await openControlPort(running, options, controlPort);
    if (registryPort !== undefined) await running.openRegistry(registryPort);
    const directory = line.text('client-config');
    if (directory !== undefined) writeClientConfig(directory, kafka.clientSettings());

    const { listeners, security } = status;
    const announcement = [
      kafka.brokers.join(','),
      ...(control ? [`control ${control.url}`] : []),
      ...(running.registryUrl ? [`registry ${running.registryUrl}`] : []),
      ...listeners.slice(1).map(({ name, addresses }) => `listener ${name} ${addresses.join(',')}`),
    ];
    if (lacksUsers(security)) terminal.warn(NO_USERS);
    if (!isLoopback(options.host)) terminal.warn(exposure(options, control !== undefined));
    terminal.print(announcement.join('\n'));

    if (line.has('stop-on-eof')) terminal.stopWithInput();
    if (!stopSignal.aborted) await once(stopSignal, 'abort');
    if (hasFailed) throw new KafkaDoubleError('Something failed while the cluster ran. See above.');
  } finally {
    control?.close();
    await running.stop();
  }
}

function lacksUsers({ listeners, users }: Security = NO_SECURITY): boolean {
  return users.size === 0 && listeners.some((one) => usesSasl(one) && !one.mechanisms.includes('OAUTHBEARER'));
}

function exposure({ host, advertise, security }: ClusterOptions, hasControlPort: boolean): string {
  const isAdvertised = advertise !== undefined || Object.values(security?.listeners ?? {}).some((one) => one.advertise);
  return [
    `kafka-double: Listening on ${host}, which other machines can reach.`,
    ...(hasControlPort ? ['The control port asks for no password.'] : []),
    ...(['0.0.0.0', '::'].includes(host) && !isAdvertised ? ['Their clients need --advertise.'] : []),
  ].join(' ');
}
