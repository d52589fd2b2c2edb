import type { Hooks } from '../api/hooks.js';
import { type StartedCluster, startCluster } from '../api/start-kafka.js';
import { parseAddress } from '../base/address.js';
import type { ClusterOptions } from './cluster-options.js';
import { openRegistryPort } from './side-ports.js';

/** The cluster that `serve` runs, with its registry. A reset puts a new one at the same addresses. */
export class RunningCluster {
  registryUrl: string | undefined;
  private resets: Promise<void> = Promise.resolve();

  private constructor(
    public cluster: StartedCluster,
    private readonly options: ClusterOptions,
    private readonly hooks: Hooks,
  ) {}

  static async start(options: ClusterOptions, hooks: Hooks): Promise<RunningCluster> {
    return new RunningCluster(await startCluster(options, hooks), options, hooks);
  }

  async openRegistry(port: number): Promise<void> {
    this.registryUrl = (await openRegistryPort(this.cluster, this.options, port)).url;
  }

  /** The cluster, once no reset is under way. */
  async current(): Promise<StartedCluster> {
    await this.resets;
    return this.cluster;
  }

  /** If another program takes a port meanwhile, this and all that follows rejects. */
  reset(): Promise<void> {
    this.resets = this.resets.then(async () => {
      const options = this.withBoundPorts();
      await this.cluster.abandon();
      this.cluster = await startCluster(options, this.hooks);
      if (this.registryUrl) await this.openRegistry(Number(new URL(this.registryUrl).port || 80));
    });
    return this.resets;
  }

  async stop(): Promise<void> {
    await this.resets.finally(() => this.cluster.abandon());
  }

  private withBoundPorts(): ClusterOptions {
    const { port: _, ...options } = this.options;
    const bound = this.cluster.status.listeners.map(({ addresses }) =>
      addresses.map((one) => Number(parseAddress(one)?.port)),
    );
    const given = Object.entries(options.security?.listeners ?? {});
    if (given.length === 0) return { ...options, port: bound[0] } as ClusterOptions;
    const listeners = Object.fromEntries(
      given.map(([name, listener], index) => [name, { ...listener, port: bound[index] }]),
    );
    return { ...options, security: { ...options.security, listeners } } as ClusterOptions;
  }
}
