import { CODES, RegistryError } from '../errors.js';
import { LEVELS } from '../store/compatibility.js';
import { setMode } from '../store/deletion.js';
import { type Config, MODES } from '../store/settings.js';
import { checkSubject } from '../store/store.js';
import { type Call, malformed } from './call.js';

const CONFIG_KEYS = ['compatibility', 'normalize', 'validateNewSchemas', 'compatibilityGroup'];
/** What a client may send for a setting that it leaves alone. */
const isIdle = (value: unknown) => value === null || value === false || value === '';

export function getConfig(call: Call): Config {
  const { store, params } = call;
  const inherits = params.subject === undefined || call.flag('defaultToGlobal');
  if (inherits || store.settings.configs.has(params.subject)) return store.settings.configFor(params.subject);
  const message = `Subject '${params.subject}' does not have subject-level compatibility configured`;
  throw new RegistryError(CODES.noSubjectConfig, message);
}

export function updateConfig({ store, params, body }: Call) {
  const { compatibility, normalize, validateNewSchemas, compatibilityGroup } = body;
  if (params.subject !== undefined) checkSubject(params.subject);
  const unknown = Object.keys(body).find((key) => !CONFIG_KEYS.includes(key) && !isIdle(body[key]));
  if (unknown) {
    throw new RegistryError(422, `kafka-double's registry has no setting "${unknown}", only ${CONFIG_KEYS.join(', ')}`);
  }
  for (const [name, flag] of Object.entries({ normalize, validateNewSchemas })) {
    if (flag != null && typeof flag !== 'boolean') throw malformed(name, 'true or false', flag);
  }
  if (compatibilityGroup != null && typeof compatibilityGroup !== 'string') {
    throw malformed('compatibilityGroup', 'a string', compatibilityGroup);
  }
  const level =
    compatibility == null
      ? undefined
      : choose(LEVELS, compatibility, CODES.invalidCompatibility, 'compatibility level');
  const others = Object.fromEntries(
    Object.entries({ normalize, validateNewSchemas, compatibilityGroup }).filter(([, value]) => value != null),
  );
  store.settings.update(params.subject, { ...(level && { compatibilityLevel: level }), ...others });
  return { compatibility: level, ...others };
}

export function deleteConfig({ store: { settings }, params: { subject } }: Call): Config {
  if (subject !== undefined && !settings.configs.has(subject)) {
    throw new RegistryError(CODES.subjectNotFound, `Subject '${subject}' not found.`);
  }
  const config = settings.configFor(subject);
  settings.assertWritable(subject);
  settings.configs.delete(subject);
  return config;
}

export function getMode(call: Call) {
  const { store, params } = call;
  const inherits = params.subject === undefined || call.flag('defaultToGlobal');
  const mode = inherits ? store.settings.modeFor(params.subject) : store.settings.modes.get(params.subject);
  if (mode) return { mode };
  throw new RegistryError(
    CODES.noSubjectMode,
    `Subject '${params.subject}' does not have subject-level mode configured`,
  );
}

export function updateMode(call: Call) {
  if (call.params.subject !== undefined) checkSubject(call.params.subject);
  const mode = choose(MODES, call.body.mode, CODES.invalidMode, 'mode');
  setMode(call.store, call.params.subject, mode, call.flag('force'));
  return { mode };
}

export function deleteMode({ store: { settings }, subject }: Call) {
  const mode = settings.modes.get(subject);
  if (!mode) throw new RegistryError(CODES.subjectNotFound, `Subject '${subject}' not found.`);
  settings.modes.delete(subject);
  return { mode };
}

function choose<T extends string>(choices: readonly T[], given: unknown, code: number, what: string): T {
  const choice = choices.find((one) => typeof given === 'string' && one === given.toUpperCase());
  if (!choice) throw new RegistryError(code, `Invalid ${what}. Valid values are ${choices.join(', ')}`);
  return choice;
}
