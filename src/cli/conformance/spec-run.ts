import type { Address } from '../../base/address.js';
import type { Results, SpecResult } from './report.js';

/** All that the specs know of a service. It holds no secret. */
export interface ServiceAccess {
  /** By broker id, a plaintext address that leads to the broker. */
  readonly gateways: readonly (readonly [number, Address])[];
  /** Part of every name that the run makes. */
  readonly tag: string;
  readonly isDisposable: boolean;
}

/** What the command asks of the process that runs Vitest. */
export interface SpecRun {
  /** As in the repository: `specs/eos/admin.spec.ts`. */
  readonly files: readonly string[];
  readonly namePattern?: string | undefined;
  readonly bail?: number | undefined;
  readonly workers: number;
  /** A service, or the kind of Kafka to launch. */
  readonly target: ServiceAccess | string;
}

export type RunMessage = { readonly file: string; readonly specs: SpecResult[] } | { readonly results: Results };
