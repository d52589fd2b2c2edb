import type { ValidateFunction } from 'ajv';
import { lazily } from '../../../base/lazily.js';
import type { Dependency, ParsedSchema, ParseOptions, Problem } from '../format.js';
import { firstValue, isJsonObject, readJson, sortKeys, writeJson } from '../json-text.js';
import { jsonProblems } from './compare.js';
import { Documents } from './documents.js';
import { loadNewerDraft } from './load-newer.js';
import { loadOlderDraft } from './load-older.js';
import type { Shape } from './shape.js';
import { validatorOf } from './validator.js';

const DRAFT = /^https?:\/\/json-schema\.org\/(?:draft-0([467])\/|draft\/(?:(2019)-09|(2020)-12)\/)?schema#?$/;

export function parseJsonSchema(
  text: string,
  dependencies: readonly Dependency[],
  { normalize }: ParseOptions,
): ParsedSchema {
  // Confluent ignores what follows the schema.
  const exact = readJson(firstValue(text));
  const json = normalize ? sortKeys(exact) : exact;
  const canonical = writeJson(json);
  const draft = draftOf(json);
  const documents = new Documents(json, dependencies);
  const shape = draft > 7 ? loadNewerDraft(json, documents) : loadOlderDraft(json, documents, draft);
  return new JsonSchema(
    canonical,
    shape,
    lazily(() => validatorOf(json, documents, draft)),
  );
}

/** A meta-schema that names no draft is draft 4's, and one that is unknown counts as none. */
function draftOf(json: unknown): number {
  const [isKnown, ...drafts] = DRAFT.exec(isJsonObject(json) ? String(json.$schema) : '') ?? [];
  return isKnown ? Number(drafts.join('') || 4) : 7;
}

class JsonSchema implements ParsedSchema {
  readonly identity: string;

  constructor(
    readonly text: string,
    private readonly shape: Shape,
    private readonly validator: () => ValidateFunction,
  ) {
    this.identity = text;
  }

  problemsReading(writer: this): Problem[] {
    return jsonProblems(this.shape, writer.shape);
  }

  encode(value: unknown): Buffer {
    const bytes = Buffer.from(JSON.stringify(value));
    this.decode(bytes);
    return bytes;
  }

  decode(bytes: Buffer): unknown {
    const value: unknown = JSON.parse(bytes.toString());
    const validate = this.validator();
    if (validate(value)) return value;
    const { instancePath, message, params } = validate.errors?.at(-1) ?? {};
    const extra = params?.additionalProperty ? ` (${params.additionalProperty})` : '';
    throw new Error(`${instancePath || 'the value'} ${message}${extra}`);
  }
}
