import type { Runtime } from '../runtime.js';
import { ContainerNode } from './container-node.js';
import type { Docker } from './docker.js';
import { IMAGE_LOG_DIRECTORY } from './kafka-container.js';
import { openSshLanding, type SshLanding } from './ssh-landing.js';

/** If this process dies, the reaper of testcontainers removes the containers. */
export function openContainerRuntime(docker: Docker): Runtime {
  const nodes: ContainerNode[] = [];
  const landings: SshLanding[] = [];
  return {
    kind: 'container',
    bindHost: '0.0.0.0',
    async exposeToNodes(port) {
      const landing = await openSshLanding(port);
      landings.push(landing);
      await docker.testcontainers.TestContainers.exposeHostPorts(landing.port);
      return { host: 'host.testcontainers.internal', port: landing.port };
    },
    logDirectoryOf: () => IMAGE_LOG_DIRECTORY,
    createNode(plan) {
      const node = new ContainerNode(plan, docker);
      nodes.push(node);
      return node;
    },
    async dispose() {
      for (const landing of landings) landing.retire();
      await Promise.all(nodes.map((node) => node.remove()));
    },
  };
}
