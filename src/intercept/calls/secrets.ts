import { printable } from '../../history/words.js';

const LONGEST_NAME = 80;
const UUID = /^(\w+[-_])?[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const SECRET_WORD = /token|secret|passw|session|sess\b|auth|bearer|api[-_]?key|jwt|otp|webhook/i;
const PART = /[^/:;=]+/g;

/** Long, and with a run of characters that no word has. */
function looksLikeToken(part: string): boolean {
  const isNoWord = (run: string) => run.length >= 24 || /\d.*\d|[a-z][A-Z]{2}/.test(run);
  return part.length >= 20 && !UUID.test(part) && (part.match(/[a-z\d]{12,}/gi) ?? []).some(isNoWord);
}

/** A path or a key, fit for a history. A part that looks like a token, or follows a word for one, is left out. */
export function withoutSecrets(name: string): string {
  let mayBeSecret = false;
  const masked = name.replace(PART, (part) => {
    const isSecret = looksLikeToken(part) || (mayBeSecret && !/^([a-z_-]{1,15}|v\d)$/.test(part));
    mayBeSecret ||= SECRET_WORD.test(part);
    return isSecret ? '…' : part;
  });
  return printable(masked.length > LONGEST_NAME ? `${masked.slice(0, LONGEST_NAME)}…` : masked);
}

export function namesSecret(name: string): boolean {
  return SECRET_WORD.test(name);
}

/** The same for names that differ only in their ids. */
export function withoutIds(name: string): string {
  return name.replace(PART, (part) => (/\d/.test(part) ? '?' : part));
}
