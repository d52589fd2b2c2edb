import { namesSecret, withoutSecrets } from '../../intercept/calls/secrets.js';
import type { Field } from './effect.js';

const SHOWN_FIELDS = 3;
const LONGEST_VALUE = 60;

/** With a space after it, unless it is empty. */
export function show(fields: readonly Field[]): string {
  const telling = fields.filter(([, value]) => /[^*"]/.test(value));
  const texts = telling.slice(0, SHOWN_FIELDS).map(([path, value]) => {
    const text = value.length > LONGEST_VALUE ? `${value.slice(0, LONGEST_VALUE)}…` : value;
    return `${path.replace(/^(value|body)\.(?!\d)/, '')}=${namesSecret(path) ? '…' : withoutSecrets(text)}`;
  });
  return texts.length === 0 ? '' : `{${texts.join(', ')}${telling.length > SHOWN_FIELDS ? ', …' : ''}} `;
}
