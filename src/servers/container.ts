import { LOOPBACK } from '../base/address.js';
import { KafkaDoubleError } from '../base/errors.js';
import { connectToDocker } from '../targets/real/container/docker.js';
import type { Access, Recipe, RunningServer } from './recipe.js';

/** If this process dies, the reaper of testcontainers removes it. */
export async function startContainer(recipe: Recipe, { port, password }: Access): Promise<RunningServer> {
  const { name, programs, packages } = recipe;
  const { testcontainers } = await connectToDocker().catch((cause: unknown) => {
    throw new KafkaDoubleError(
      `${name} is not installed: ${programs[0]} is not on the PATH. Run "sudo apt-get install ${packages.debian}" on Debian ` +
        `or Ubuntu, or "brew install ${packages.homebrew}" on macOS. Or start Docker on this machine, and run ` +
        '"npm install --save-dev testcontainers@11".',
      { cause },
    );
  });
  const { image, port: inside, command, env } = recipe.container(password);

  class LoopbackContainer extends testcontainers.GenericContainer {
    protected override async beforeContainerCreated(): Promise<void> {
      // testcontainers would publish on every interface.
      this.hostConfig.PortBindings = { [`${inside}/tcp`]: [{ HostIp: LOOPBACK, HostPort: String(port) }] };
    }
  }

  class NoWait extends testcontainers.StartupCheckStrategy {
    checkStartupState = async () => 'SUCCESS' as const;
  }

  const container = await new LoopbackContainer(image)
    // Whoever launches it connects until it answers, which is the only wait that holds for both.
    .withWaitStrategy(new NoWait())
    .withExposedPorts(inside)
    .withEnvironment(env)
    .withCommand(command)
    .start();
  return { clock: undefined, isRunning: () => true, output: () => '', stop: async () => void (await container.stop()) };
}
