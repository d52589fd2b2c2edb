import { createHash } from 'node:crypto';
import { CODES, RegistryError } from '../errors.js';
import type { Dependency, SchemaType } from '../formats/format.js';
import { fingerprint, type JsonObject } from '../formats/json-text.js';
import { parseSchema } from '../formats/parse.js';
import { Catalog, type Schema, type SchemaReference, type Version } from './catalog.js';
import { incompatibilities } from './compatibility.js';
import { notPermitted, Settings } from './settings.js';

/** A schema as a client sends it. */
export interface Submission {
  readonly type: SchemaType;
  readonly text: string;
  readonly references: readonly SchemaReference[];
  readonly metadata?: JsonObject;
  readonly ruleSet?: JsonObject;
  readonly id?: number;
  readonly version?: number;
  readonly normalize?: boolean;
}

/** The registry's state, and how schemas get into it. */
export class Store {
  readonly catalog = new Catalog();
  readonly settings = new Settings();

  register(subject: string, submission: Submission): Version {
    const { catalog, settings } = this;
    checkSubject(subject);
    settings.assertWritable(subject);
    const isImport = settings.modeFor(subject) === 'IMPORT';
    if (isImport !== (submission.id !== undefined)) {
      throw notPermitted(subject, `is not in ${isImport ? 'read-write' : 'import'} mode`);
    }
    const existing = versionOf(this.read(subject, submission, { isNew: false }), catalog.versions(subject));
    const isAsAsked = (key: 'id' | 'version') => submission[key] === undefined || submission[key] === existing?.[key];
    if (existing && isAsAsked('id') && isAsAsked('version')) return existing;

    const schema = this.read(subject, submission, { isNew: !isImport });
    const problems = isImport ? [] : this.check(subject, schema, catalog.versions(subject));
    if (problems.length > 0) {
      const lead = `Schema being registered is incompatible with an earlier schema for subject "${subject}"`;
      throw new RegistryError(CODES.incompatibleSchema, `${lead}, details: [${problems.join(', ')}]`);
    }
    const next = (catalog.find(subject, 'latest', true)?.version ?? 0) + 1;
    const { version = next } = submission;
    if (!isImport && version !== next) {
      throw new RegistryError(CODES.invalidSchema, 'Version is not one more than previous version');
    }
    const id = submission.id ?? catalog.all(true).find((one) => one.schema.guid === schema.guid)?.id ?? catalog.nextId;
    const holder = catalog.withId(id);
    if (holder && holder.schema.guid !== schema.guid) {
      throw new RegistryError(CODES.notPermitted, `Overwrite new schema with id ${id} is not permitted.`);
    }
    const added = { subject, version, id, schema: holder?.schema ?? schema, isDeleted: false };
    for (const old of catalog.versions(subject, true)) {
      const isReplaced = old.isDeleted && old.id === id && old.version < version;
      if (isReplaced && catalog.referrers(old, true).length === 0) catalog.remove(old);
    }
    catalog.add(added);
    return added;
  }

  lookUp(subject: string, submission: Submission, withDeleted: boolean): Version {
    const asSent = this.read(subject, submission, { isNew: false, inherits: false });
    const versions = this.catalog.requireSubject(subject, withDeleted);
    const found = versionOf(asSent, versions) ?? versionOf(this.read(subject, submission, { isNew: false }), versions);
    if (!found) throw new RegistryError(CODES.schemaNotFound, 'Schema not found');
    return found;
  }

  /** Why the subject's level forbids `schema` after `earlier`. */
  check(subject: string, schema: Schema, earlier: readonly Version[]): string[] {
    const { compatibilityLevel, compatibilityGroup } = this.settings.configFor(subject);
    const groupOf = (one: Schema) => (compatibilityGroup ? propertiesOf(one)[compatibilityGroup] : undefined);
    const peers = earlier.filter((one) => groupOf(one.schema) === groupOf(schema));
    return incompatibilities(compatibilityLevel, schema, peers);
  }

  /** A schema that is sent without metadata or rules keeps those of the latest version. */
  read(
    subject: string,
    submission: Submission,
    { isNew = true, inherits = this.settings.modeFor(subject) !== 'IMPORT' } = {},
  ): Schema {
    const { type, text } = submission;
    const config = this.settings.configFor(subject);
    const normalize = submission.normalize || config.normalize === true;
    const validate = isNew && config.validateNewSchemas !== false;
    const latest = inherits ? this.catalog.find(subject, 'latest')?.schema : undefined;
    const { metadata = latest?.metadata, ruleSet = latest?.ruleSet } = submission;
    const references = submission.references.map((one) => ({ ...one, version: this.referent(one).version }));
    if (normalize) references.sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name));
    const parsed = parseSchema(type, text, this.dependencies(type, references), { normalize, validate });
    const hash = createHash('sha256').update(fingerprint([type, parsed.text, references, metadata, ruleSet]));
    const guid = hash.digest('hex').replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
    return { type, parsed, references, metadata, ruleSet, guid };
  }

  private referent({ subject, version }: SchemaReference, withDeleted = false): Version {
    const found = this.catalog.find(subject, version === -1 ? 'latest' : version, withDeleted);
    if (found) return found;
    const details = `No schema reference found for subject "${subject}" and version ${version}`;
    throw new RegistryError(CODES.invalidSchema, `Invalid schema, details: ${details}`);
  }

  private dependencies(
    type: SchemaType,
    references: readonly SchemaReference[],
    seen = new Set<string>(),
  ): Dependency[] {
    return references.flatMap((reference) => {
      const key = fingerprint(reference);
      if (seen.has(key)) return [];
      seen.add(key);
      const { schema } = this.referent(reference, true);
      if (schema.type !== type) {
        throw new RegistryError(
          CODES.invalidSchema,
          `Invalid schema, details: ${reference.name} is ${schema.type}, not ${type}`,
        );
      }
      return [...this.dependencies(type, schema.references, seen), { name: reference.name, text: schema.parsed.text }];
    });
  }
}

export function propertiesOf({ metadata }: Schema): JsonObject {
  return (metadata?.properties as JsonObject | undefined) ?? {};
}

/** The latest of `versions` that is `schema`, or else that is equivalent to it. */
function versionOf(schema: Schema, versions: readonly Version[]): Version | undefined {
  const essence = ({ type, parsed, metadata, ruleSet }: Schema) =>
    fingerprint([type, parsed.identity, metadata, ruleSet]);
  // Without references it may have them inlined.
  const refersAlike = ({ references }: Schema) =>
    schema.references.length === 0 || fingerprint(references) === fingerprint(schema.references);
  const wanted = essence(schema);
  return (
    versions.findLast((one) => one.schema.guid === schema.guid) ??
    versions.findLast((one) => refersAlike(one.schema) && essence(one.schema) === wanted)
  );
}

export function checkSubject(subject: string): void {
  if (subject.startsWith(':.')) {
    throw new RegistryError(
      CODES.invalidSubject,
      `The subject '${subject}' names a context, and kafka-double has none.`,
    );
  }
  if (subject === '' || subject === '__GLOBAL' || subject === '__EMPTY' || /\p{Cc}/u.test(subject)) {
    throw new RegistryError(CODES.invalidSubject, `The specified subject '${subject}' is not valid.`);
  }
}
