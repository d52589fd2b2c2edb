import { lazily } from '../../../../base/lazily.js';
import type { Passwords } from '../listeners.js';

const crypto = lazily((): typeof import('node:crypto') => require('node:crypto'));

/** `type` is the mechanism's number in requests and records. */
export const SCRAM = {
  'SCRAM-SHA-256': { type: 1, hash: 'sha256', keyBytes: 32 },
  'SCRAM-SHA-512': { type: 2, hash: 'sha512', keyBytes: 64 },
} as const;

export type ScramMechanism = keyof typeof SCRAM;
export const SCRAM_MECHANISMS = Object.keys(SCRAM) as ScramMechanism[];
export const MIN_ITERATIONS = 4096;
export const MAX_ITERATIONS = 16384;

export interface SaltedPassword {
  readonly salt: Buffer;
  readonly saltedPassword: Buffer;
  readonly iterations: number;
}

/** What a server keeps of a password (RFC 5802). */
export interface ScramCredential {
  readonly salt: Buffer;
  readonly storedKey: Buffer;
  readonly serverKey: Buffer;
  readonly iterations: number;
}

export function scramMechanismOf(type: number): ScramMechanism | undefined {
  return SCRAM_MECHANISMS.find((mechanism) => SCRAM[mechanism].type === type);
}

export function hmac(mechanism: ScramMechanism, key: Buffer | string, text: string): Buffer {
  return crypto().createHmac(SCRAM[mechanism].hash, key).update(text).digest();
}

export function digest(mechanism: ScramMechanism, bytes: Buffer | string): Buffer {
  return crypto().createHash(SCRAM[mechanism].hash).update(bytes).digest();
}

export function credentialOf(mechanism: ScramMechanism, salted: SaltedPassword): ScramCredential {
  const { salt, saltedPassword, iterations } = salted;
  const storedKey = digest(mechanism, hmac(mechanism, saltedPassword, 'Client Key'));
  return { salt, storedKey, serverKey: hmac(mechanism, saltedPassword, 'Server Key'), iterations };
}

/** The salt follows from the name, so that the same user is the same in every cluster. */
export function saltPassword(mechanism: ScramMechanism, user: string, password: string): SaltedPassword {
  const { hash, keyBytes } = SCRAM[mechanism];
  const salt = digest(mechanism, user).subarray(0, 16);
  const saltedPassword = crypto().pbkdf2Sync(password, salt, MIN_ITERATIONS, keyBytes, hash);
  return { salt, saltedPassword, iterations: MIN_ITERATIONS };
}

/** Salting takes milliseconds, and `explore` starts the same cluster hundreds of times. */
const saltedBefore = new Map<string, SaltedPassword>();

/** The SCRAM passwords that a cluster is formatted with. */
export function initialScramPasswords(users: ReadonlyMap<string, Passwords>) {
  return [...users].flatMap(([user, passwords]) =>
    SCRAM_MECHANISMS.flatMap((mechanism) => {
      const password = passwords[mechanism];
      if (password === undefined) return [];
      const key = JSON.stringify([mechanism, user, password]);
      const salted = saltedBefore.get(key) ?? saltPassword(mechanism, user, password);
      saltedBefore.set(key, salted);
      return [{ user, mechanism, salted }];
    }),
  );
}
