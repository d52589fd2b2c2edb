import { KafkaDoubleError } from '../../../base/errors.js';
import type { MetadataLogRecord } from '../../../kafka/protocol/metadata-records.js';
import type { Admin } from '../admin.js';
import type * as Public from '../types.js';
import { operate } from './operate.js';

export class Controller implements Public.Controller {
  readonly #admin: Admin;

  constructor(admin: Admin) {
    this.#admin = admin;
  }

  async metadataLog(): Promise<MetadataLogRecord[]> {
    const { runtime, isControllerStopped } = this.#admin;
    runtime.assertNotStopped();
    if (isControllerStopped) throw new KafkaDoubleError('The controller is down. Call restart() to read its log.');
    return runtime.target.machines.readMetadataLog();
  }

  async stop(): Promise<void> {
    const admin = this.#admin;
    if (admin.isControllerStopped) throw new KafkaDoubleError('The controller is already down. Call restart() first.');
    const { machines } = admin.runtime.target;
    await operate(admin, { machine: 'controller', change: 'stopped' }, () => machines.stopController());
    admin.isControllerStopped = true;
  }

  async restart(): Promise<void> {
    const admin = this.#admin;
    const { machines, kind } = admin.runtime.target;
    // An external cluster has its own reason to refuse.
    if (!admin.isControllerStopped && kind !== 'external') {
      throw new KafkaDoubleError('The controller is running. Call stop() before restart().');
    }
    await operate(admin, { machine: 'controller', change: 'restarted' }, () => machines.startController());
    admin.isControllerStopped = false;
  }
}
