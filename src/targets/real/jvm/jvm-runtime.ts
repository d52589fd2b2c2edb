import { LOOPBACK } from '../../../base/address.js';
import type { Runtime } from '../runtime.js';
import type { KafkaJava } from './java.js';
import { JvmNode, logDirectoryIn } from './jvm-node.js';
import { Sandbox } from './sandbox.js';

export function openJvmRuntime(java: KafkaJava): Runtime {
  const sandbox = new Sandbox();
  return {
    kind: 'jvm',
    bindHost: LOOPBACK,
    exposeToNodes: async (port) => ({ host: LOOPBACK, port }),
    logDirectoryOf: (nodeId) => logDirectoryIn(sandbox, nodeId),
    createNode: (plan) => new JvmNode(plan, java, sandbox),
    dispose: () => sandbox.dispose(),
  };
}
