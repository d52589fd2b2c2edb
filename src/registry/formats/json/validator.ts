import type { Ajv, AnySchema, Options, ValidateFunction } from 'ajv';
import { isJsonObject, type JsonObject, writeJson } from '../json-text.js';
import type { Documents } from './documents.js';
import { javaPattern } from './java-pattern.js';

const OPTIONS: Options = {
  strict: false,
  logger: false,
  meta: false,
  validateSchema: false,
  validateFormats: false,
  code: { regExp: Object.assign((source: string) => javaPattern(source), { code: 'javaPattern' }) },
};
/** What only serves to find schemas, and keywords of Ajv's own. */
const LEFT_OUT = ['$id', 'id', '$anchor', '$schema', '$defs', 'definitions', '$async', 'nullable'];
const REFERRED = 'x-referred';

/** Checks values. `draft` is 4, 6, 7, 2019 or 2020. */
export function validatorOf(root: unknown, documents: Documents, draft: number): ValidateFunction {
  const Validator: new (options: Options) => Ajv =
    draft === 4
      ? require('ajv-draft-04')
      : draft === 2019
        ? require('ajv/dist/2019')
        : draft === 2020
          ? require('ajv/dist/2020')
          : require('ajv');
  return new Validator(OPTIONS).compile(isJsonObject(root) ? bundled(root, documents, draft > 7) : (root as AnySchema));
}

/** One document with no ids, which Ajv would refuse to see twice. Each `$ref` leads where it does in comparing. */
function bundled(root: JsonObject, documents: Documents, isScoped: boolean): JsonObject {
  const targets = new Map<unknown, string>([[root, '#']]);
  function rewrite(this: JsonObject, key: string, value: unknown): unknown {
    if (!documents.isSchema(this)) return value;
    if (LEFT_OUT.includes(key)) return undefined;
    // Before draft 2019-09, nothing counts beside a `$ref`.
    if (key !== '$ref') return !isScoped && typeof this.$ref === 'string' ? undefined : value;
    const target = documents.find(this, isScoped);
    if (target === undefined) return value;
    if (!targets.has(target)) targets.set(target, `#/${REFERRED}/${targets.size - 1}`);
    return targets.get(target);
  }
  const copies: JsonObject[] = [];
  for (const target of targets.keys()) copies.push(JSON.parse(writeJson(target, rewrite)));
  return { ...copies[0], [REFERRED]: { ...copies.slice(1) } };
}
