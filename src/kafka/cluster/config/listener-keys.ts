import { brokerSettings, type Setting } from './setting.js';

/** `listener.name.<listener>.` and perhaps a SASL mechanism, which scope a setting to one listener. */
const LISTENER_PREFIX = /^listener\.name\.[^.]*\.([^.]+\.(?=sasl\.|connections\.max\.reauth))?/;

/** The key without the listener that it is scoped to, if any. */
export function baseKeyOf(key: string): string {
  return key.replace(LISTENER_PREFIX, '');
}

export function brokerSettingOf(key: string): Setting | undefined {
  return brokerSettings.get(baseKeyOf(key));
}
