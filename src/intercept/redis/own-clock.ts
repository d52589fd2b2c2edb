import type { Command } from './commands.js';

const READS_CLOCK = /call\(\s*["']time["']/i;
const SETS_LIFETIME = /call\(\s*["'](?:p?setex|p?expire(?:at)?|set(?=[^\n]*["'][ep]x["']))["']\s*,\s*([^,]+),/gi;

/** Why a command depends on the server's clock in a way that shortening the lifetimes of its keys does not reach. */
export function relianceOnClock({ name, args }: Command): string | undefined {
  const isIdleTime = (word: Buffer | undefined) => Number(String(word)) > 0;
  if (/^X(AUTO)?CLAIM$/.test(name) && isIdleTime(args[3])) return `${name} asks Redis how long an entry has been idle`;
  if (name === 'XPENDING' && args.length > 2) return 'XPENDING asks Redis how long entries have been idle';
  const script = /^(EVAL(_RO)?|SCRIPT|FUNCTION)$/.test(name)
    ? args.slice(0, name.startsWith('EVAL') ? 1 : 3).join('\n')
    : '';
  if (READS_CLOCK.test(script)) return "A script reads Redis's clock";
  const aliases = [...script.matchAll(/(\w+)\s*=\s*KEYS\[\w+\]\s*(?:;|$)/gm)].map(([, alias]) => alias);
  const isNamed = (key = '') => /^KEYS\[\w+\]$/.test(key.trim()) || aliases.includes(key.trim());
  const hasOwnKey = [...script.matchAll(SETS_LIFETIME)].some(([, key]) => !isNamed(key));
  return hasOwnKey ? 'A script gives a lifetime to a key of Redis that it makes up itself' : undefined;
}
