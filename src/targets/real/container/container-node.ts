import { KafkaDoubleError } from '../../../base/errors.js';
import { PortTakenError } from '../ports.js';
import type { KafkaNode, NodePlan } from '../runtime.js';
import type { Docker } from './docker.js';
import { kafkaContainer } from './kafka-container.js';

type Container = ReturnType<Docker['client']['container']['getById']>;

const OUTPUT_LINES = 500;
const PORT_TAKEN = /port is already allocated|address already in use/i;

export class ContainerNode implements KafkaNode {
  #container: Container | undefined;
  #starting: Promise<unknown> = Promise.resolve();
  #removed = false;

  constructor(
    private readonly plan: NodePlan,
    private readonly docker: Docker,
  ) {}

  async start(): Promise<void> {
    if (this.#removed) throw new KafkaDoubleError('The cluster has been stopped.');
    this.#starting = this.#container?.start() ?? this.#create();
    await this.#starting.catch((cause: unknown) => {
      const Failure = PORT_TAKEN.test(String(cause)) ? PortTakenError : KafkaDoubleError;
      throw new Failure(`Docker could not start Kafka's ${this.plan.role} ${this.plan.id}: ${cause}`, { cause });
    });
  }

  async end(signal: 'SIGTERM' | 'SIGKILL'): Promise<void> {
    const container = this.#container;
    if (container === undefined) return;
    try {
      await container.kill({ signal });
      await container.wait();
    } catch (error) {
      // Docker refuses to signal a container that is down.
      if (await this.isRunning()) throw error;
    }
  }

  async isRunning(): Promise<boolean> {
    return this.#container !== undefined && (await this.#container.inspect()).State.Running;
  }

  async output(): Promise<string> {
    return String((await this.#container?.logs({ stdout: true, stderr: true, tail: OUTPUT_LINES })) ?? '');
  }

  async remove(): Promise<void> {
    this.#removed = true;
    await this.#starting.catch(() => {});
    const container = this.#container;
    this.#container = undefined;
    await container?.remove({ force: true, v: true });
  }

  #create(): Promise<unknown> {
    return kafkaContainer(this.docker.testcontainers, this.plan, (id) => {
      this.#container = this.docker.client.container.getById(id);
    }).start();
  }
}
