import type { Problem } from '../format.js';
import { type AvroType, type Definition, definitionOf, nameOf, type RecordType, shortName } from './model.js';

/** What each type can read besides its own. */
const PROMOTIONS: Record<string, string[]> = {
  long: ['int'],
  float: ['int', 'long'],
  double: ['int', 'long', 'float'],
  string: ['bytes'],
  bytes: ['string'],
};

const branchesOf = (type: Definition) => (type.kind === 'union' ? type.branches.map(definitionOf) : [type]);
const answersTo = (reader: Definition, writer: Definition) =>
  !('name' in reader) ||
  shortName(reader.name) === shortName(nameOf(writer)) ||
  reader.aliases.includes(nameOf(writer));

/** Where Avro's schema resolution would fail for some value. Paths point into the reader. */
export function resolutionProblems(reader: AvroType, writer: AvroType): Problem[] {
  return new Resolution().check(reader, writer, '');
}

class Resolution {
  /** Pairs of records that are being compared or have passed, so that recursive types end. */
  private readonly trusted: [RecordType, RecordType][] = [];

  check(read: AvroType, written: AvroType, path: string): Problem[] {
    const [reader, writer] = [definitionOf(read), definitionOf(written)];
    if (reader.kind === 'union') return this.checkUnion(reader, writer, path);
    if (writer.kind === 'union') return writer.branches.flatMap((branch) => this.check(reader, branch, path));
    if (reader.kind !== writer.kind) {
      if (PROMOTIONS[reader.kind]?.includes(writer.kind)) return [];
      const cause = `the reader has ${nameOf(reader)} where the writer has ${nameOf(writer)}`;
      return [{ kind: 'TYPE_MISMATCH', path: path || '/', cause }];
    }
    const contents = this.checkContents(reader, writer, path);
    if (answersTo(reader, writer)) return contents;
    const cause = `the reader has the name ${nameOf(reader)} where the writer has ${nameOf(writer)}, and no alias for it`;
    return [{ kind: 'NAME_MISMATCH', path: `${path}/name`, cause }, ...contents];
  }

  private checkUnion(reader: Definition, writer: Definition, path: string): Problem[] {
    return branchesOf(writer).flatMap((written) => {
      const attempts = branchesOf(reader).map((branch, index) => this.attempt(branch, written, `${path}/${index}`));
      if (attempts.some((problems) => problems.length === 0)) return [];
      const closest = attempts[branchesOf(reader).findIndex((branch) => nameOf(branch) === nameOf(written))] ?? [];
      const cause = `no branch of the union in the reader can read the ${nameOf(written)} in the writer`;
      return [{ kind: 'MISSING_UNION_BRANCH', path: path || '/', cause }, ...closest];
    });
  }

  /** What a failed branch took on trust must not vouch for another. */
  private attempt(reader: Definition, writer: Definition, path: string): Problem[] {
    if (!answersTo(reader, writer)) return [{ kind: 'NAME_MISMATCH', path, cause: '' }];
    const { length } = this.trusted;
    const problems = this.check(reader, writer, path);
    if (problems.length > 0) this.trusted.length = length;
    return problems;
  }

  private checkContents(reader: Definition, writer: Definition, path: string): Problem[] {
    if ('element' in reader && 'element' in writer) {
      return this.check(reader.element, writer.element, `${path}/${reader.kind === 'map' ? 'values' : 'items'}`);
    }
    if (reader.kind === 'fixed' && writer.kind === 'fixed' && reader.size !== writer.size) {
      const cause = `the reader has ${reader.size} bytes where the writer has ${writer.size}`;
      return [{ kind: 'FIXED_SIZE_MISMATCH', path: `${path}/size`, cause }];
    }
    if (reader.kind === 'enum' && writer.kind === 'enum' && reader.default === undefined) {
      const missing = writer.symbols.filter((symbol) => !reader.symbols.includes(symbol));
      const cause = `the reader lacks the symbols ${missing.join(', ')} of the writer, and has no default`;
      return missing.length === 0 ? [] : [{ kind: 'MISSING_ENUM_SYMBOLS', path: `${path}/symbols`, cause }];
    }
    return reader.kind === 'record' && writer.kind === 'record' ? this.checkFields(reader, writer, path) : [];
  }

  private checkFields(reader: RecordType, writer: RecordType, path: string): Problem[] {
    if (this.trusted.some((pair) => pair[0] === reader && pair[1] === writer)) return [];
    const { length } = this.trusted;
    this.trusted.push([reader, writer]);
    const problems = reader.fields.flatMap((field, index) => {
      const here = `${path}/fields/${index}`;
      const names = [field.name, ...field.aliases];
      const [written, rival] = names.flatMap((name) => writer.fields.filter((other) => other.name === name));
      if (written && rival) {
        const cause = `the field ${field.name} of the reader matches both ${written.name} and ${rival.name} of the writer`;
        return [{ kind: 'READER_FIELD_AMBIGUOUS', path: here, cause }];
      }
      if (written) return this.check(field.type, written.type, `${here}/type`).map(inField(field.name));
      if (field.default !== undefined) return [];
      const cause = `the field ${field.name} has no default in the reader, and is missing in the writer`;
      return [{ kind: 'READER_FIELD_MISSING_DEFAULT_VALUE', path: here, cause }];
    });
    if (problems.length > 0) this.trusted.length = length;
    return problems;
  }
}

const inField = (name: string) => (problem: Problem) => ({ ...problem, cause: `in ${name}, ${problem.cause}` });
