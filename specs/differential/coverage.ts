import { errorName } from '../../src/kafka/protocol/error-codes.js';

export const isErrorField = (name) => /(^e|E)rrorCode$/.test(name);

/** At any depth. */
export function errorCodesIn(value) {
  if (typeof value !== 'object' || value === null || Buffer.isBuffer(value)) return [];
  return Object.entries(value).flatMap(([name, field]) => (isErrorField(name) ? [field] : errorCodesIn(field)));
}

export const versionsIn = ([first, last]) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

/** What was compared, against what the judge advertises. */
export class Coverage {
  requests = 0;
  /** The names of the errors that the judge gave, by API. */
  errors = new Map();
  #sent = new Set();

  constructor(advertised) {
    this.apis = [...advertised.keys()];
    this.versions = [...advertised].flatMap(([api, range]) => versionsIn(range).map((version) => `${api} v${version}`));
  }

  count({ api, version, answer }) {
    this.requests++;
    this.#sent.add(`${api} v${version}`);
    if (!this.errors.has(api)) this.errors.set(api, new Set());
    for (const code of errorCodesIn(answer)) this.errors.get(api).add(errorName(code));
  }

  get missed() {
    return this.versions.filter((version) => !this.#sent.has(version));
  }

  get errorNames() {
    const names = new Set([...this.errors.values()].flatMap((names) => [...names]));
    return [...names].filter((name) => name !== 'NONE').sort();
  }
}
