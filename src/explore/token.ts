import { randomBytes } from 'node:crypto';
import { inspect } from 'node:util';
import { InvalidOptionError } from '../base/errors.js';
import { isCallError } from '../intercept/calls/errors.js';
import { isCallProtocol } from '../intercept/calls/rules.js';
import { API_NAMES } from '../kafka/protocol/apis.js';
import { Errors } from '../kafka/protocol/error-codes.js';
import { type PlannedFault, phasesOf, type Schedule, VARIANTS } from './schedule.js';
import { FAULT_KINDS } from './types.js';

const NEWEST_FORMAT = 3;
const EXPLORATION_DIGITS = 6;
const ID_SEED_BYTES = 6;

/** A job, or one consumer, that stops without any fault too, and is therefore not expected to go on. */
export interface Exemption {
  readonly process: string;
  readonly group?: string;
}

/** All that it takes to run one failure again. */
export interface Replay {
  /** Tells the exploration that made it from others in the same test run. */
  readonly exploration: string;
  /** What the run's random ids were drawn from, in hex. A token without one is replayed with a fresh one. */
  readonly idSeed?: string;
  readonly seed: number;
  /** Absent where the run depended on real time. */
  readonly now: number | undefined;
  readonly schedule: Schedule;
  /** Format 1 does not have them. */
  readonly exemptions?: readonly Exemption[] | undefined;
}

/** Independent of `seed` and `now`, so that a run's ids never collide with what another run left in a database. */
export function freshIdSeed(): string {
  return randomBytes(ID_SEED_BYTES).toString('hex');
}

/** Leaves nothing that a shell or this format would take for its own. */
function escapeName(name: string): string {
  return encodeURIComponent(name).replace(/[!'()*~]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** docs/reference/replaying.md has the format. */
export function formatToken({ exploration, idSeed = '', seed, now, schedule, exemptions }: Replay): string {
  const faults = schedule.map(
    ({ kind, process, isGroup, phase, name, content, occurrence, error, variant = error }) => {
      const [who, which] = [
        (isGroup ? '@' : '') + escapeName(process),
        content ? `${content}.${occurrence}` : occurrence,
      ];
      return [kind, who, phase, escapeName(name), which, ...(variant ? [variant] : [])].join(',');
    },
  );
  const exempt = exemptions?.map(({ process, group }) =>
    [process, ...(group ? [group] : [])].map(escapeName).join(','),
  );
  const format = schedule.some(({ content }) => content) ? 'kd3' : exemptions ? 'kd2' : 'kd1';
  const parts = [format, exploration + idSeed, seed, now ?? '', faults.join('+') || 'none'];
  return [...parts, ...(exempt?.length ? [[...new Set(exempt)].join('+')] : [])].join(':');
}

export function parseToken(token: unknown, option: string): Replay {
  const refuse = (problem: string): never => {
    throw new InvalidOptionError(option, `${inspect(token)} ${problem}`);
  };
  // Tokens are pasted, with what was around them.
  const text = typeof token === 'string' ? token.replace(/^[\s'"`]*(KAFKA_DOUBLE_REPLAY=)?['"]?|[\s'"`]*$/g, '') : '';
  const version =
    /^kd(\d+):/.exec(text)?.[1] ?? refuse('is not a replay token. Copy the one that a failed exploration printed.');
  if (Number(version) < 1 || Number(version) > NEWEST_FORMAT)
    refuse(`has format ${version}, and this release reads up to ${NEWEST_FORMAT}. Upgrade kafka-double.`);
  const damaged = () => refuse('is damaged. Copy the whole token, on one line.');
  const [, digits = '', seed, now, faults = '', exempt] =
    /^kd\d+:([\da-f]+):(-?\d{1,15}):(\d{0,15}):([^:\s]+)(?::([^:\s]+))?$/.exec(text) ?? damaged();
  const schedule = faults === 'none' ? [] : faults.split('+').map((fault) => parseFault(fault) ?? damaged());
  if (Number(version) < 3 && schedule.some(({ content }) => content)) damaged();
  const [exploration, idSeed] = [digits.slice(0, EXPLORATION_DIGITS), digits.slice(EXPLORATION_DIGITS)];
  const replay = {
    exploration,
    ...(idSeed && { idSeed }),
    seed: Number(seed),
    now: now ? Number(now) : undefined,
    schedule,
  };
  if (version === '1') return exempt === undefined ? replay : damaged();
  return { ...replay, exemptions: exempt?.split('+').map((one) => parseExemption(one) ?? damaged()) ?? [] };
}

function parseExemption(text: string): Exemption | undefined {
  const [process, group, ...rest] = text.split(',').map(unescapeName);
  const isWhole = process && rest.length === 0 && (group || !text.includes(','));
  return isWhole ? { process, ...(group && { group }) } : undefined;
}

function unescapeName(text: string | undefined): string | undefined {
  try {
    return decodeURIComponent(String(text));
  } catch {
    return undefined;
  }
}

function parseFault(text: string): PlannedFault | undefined {
  const [, kindText, process, phaseText, name, content, occurrence, errorText] =
    /^([\w-]+),([^,]+),(\w+),([^,]*),(?:([\da-f]{8})\.)?([1-9]\d{0,8})(?:,(\w+))?$/.exec(text) ?? [];
  const kind = FAULT_KINDS.find((known) => known === kindText);
  const [, protocol] = (phaseText !== 'at' && /^(\w+)\.[\w-]+$/.exec(String(name))) || [];
  const isCall = protocol === 'spy' || isCallProtocol(protocol);
  const phase = kind && phasesOf(kind, isCall).find((known) => known === phaseText);
  // An SQLSTATE is text, though it may look like a number.
  const error = protocol !== 'postgres' && /^\d+$/.test(errorText ?? '') ? Number(errorText) : errorText;
  const isError = isCallProtocol(protocol) ? isCallError(protocol, error) : Object.hasOwn(Errors, error ?? '');
  const variants = (kind && VARIANTS[kind]) ?? [undefined];
  const variant = variants.find((known) => known === errorText);
  if (!kind || !phase || (kind === 'error' ? !isError : variant !== errorText || !variants.includes(variant)))
    return undefined;
  if (phase !== 'at' && !isCall && !API_NAMES.some((api) => api === name)) return undefined;
  if (isCall && kind.startsWith('broker-')) return undefined;
  if (content && phase === 'at') return undefined;
  const isGroup = content !== undefined && process?.startsWith('@');
  const [who, what] = [unescapeName(isGroup ? process?.slice(1) : process), unescapeName(name)];
  if (who === undefined || what === undefined) return undefined;
  const detail = kind === 'error' ? { error: error as string | number } : variant && { variant };
  const named = { ...(content && { content }), ...(isGroup && { isGroup }) };
  return { kind, process: who, phase, name: what, occurrence: Number(occurrence), ...named, ...detail };
}
