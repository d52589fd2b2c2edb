import type { Cluster } from '../../kafka/cluster/cluster.js';
import { readMetadataLog } from '../../kafka/cluster/controller/kafka-records/read-metadata-log.js';
import type { Machines } from '../machines.js';

/** `flush` runs what the model deferred. A promise stays pending where the deed takes cluster time. */
export function doubleMachines(cluster: Cluster, flush: () => void): Machines {
  const begin = (deed: (done: () => void) => void) =>
    new Promise<void>((resolve) => {
      deed(resolve);
      flush();
    });
  const perform = (deed: () => void) =>
    begin((done) => {
      deed();
      done();
    });
  return {
    stopBroker: (id) => begin((done) => cluster.machine(id).stop(done)),
    startBroker: (id) => begin((done) => cluster.machine(id).start(done)),
    crashBroker: (id, options) => perform(() => cluster.machine(id).crash(options)),
    isolateBroker: (id) => perform(() => cluster.machine(id).isolate()),
    stallReplication: (id) => perform(() => cluster.machine(id).stallReplication()),
    healBroker: (id) => perform(() => cluster.machine(id).heal()),
    stopController: () => perform(() => cluster.stopController()),
    startController: () => perform(() => cluster.startController()),
    readMetadataLog: async () => readMetadataLog(cluster.metadataLog),
  };
}
