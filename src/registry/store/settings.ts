import { CODES, RegistryError } from '../errors.js';
import type { CompatibilityLevel } from './compatibility.js';

export const MODES = ['READWRITE', 'READONLY', 'READONLY_OVERRIDE', 'IMPORT'] as const;
export type Mode = (typeof MODES)[number];

export interface Config {
  readonly compatibilityLevel?: CompatibilityLevel;
  readonly normalize?: boolean;
  /** `false` lets Avro's defaults and namespaces pass unchecked. */
  readonly validateNewSchemas?: boolean;
  /** A property of schemas' metadata. Only schemas that agree on it are compared. */
  readonly compatibilityGroup?: string;
}

/** A subject, or `undefined` for the whole registry. */
export type Scope = string | undefined;

/** Configuration and modes, of the registry and of each subject. */
export class Settings {
  readonly configs = new Map<Scope, Config>();
  readonly modes = new Map<Scope, Mode>();

  /** A subject with any config of its own takes nothing from the registry's, not even the level. */
  configFor(scope: Scope): Config & { readonly compatibilityLevel: CompatibilityLevel } {
    return { compatibilityLevel: 'BACKWARD', ...(this.configs.get(scope) ?? this.configs.get(undefined)) };
  }

  modeFor(scope: Scope): Mode {
    const global = this.modes.get(undefined) ?? 'READWRITE';
    return global === 'READONLY_OVERRIDE' ? global : (this.modes.get(scope) ?? global);
  }

  update(scope: Scope, changes: Config): void {
    this.assertWritable(scope);
    this.configs.set(scope, { ...this.configs.get(scope), ...changes });
  }

  assertWritable(scope: Scope): void {
    if (this.modeFor(scope).startsWith('READONLY')) throw notPermitted(scope, 'is in read-only mode');
  }

  forget(subject: string): void {
    this.configs.delete(subject);
    this.modes.delete(subject);
  }
}

export function notPermitted(scope: Scope, why: string): RegistryError {
  return new RegistryError(CODES.notPermitted, `${scope === undefined ? 'The registry' : `Subject ${scope}`} ${why}`);
}
