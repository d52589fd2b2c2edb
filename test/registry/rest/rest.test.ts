import { describe, expect, test } from 'vitest';
import { field, ORDER, record, restApi } from '../support/rest.js';

const withNote = record([field('id', 'string'), field('note', 'string', { default: '' })]);
const withTotal = record([field('id', 'string'), field('total', 'int')]);

describe('subjects, versions and ids', () => {
  test('a schema has one id under every subject, and is registered once under each', () => {
    const { register, get } = restApi();
    expect(register('b', ORDER)).toMatchObject({ id: 1, version: 1 });
    expect(register('b', withNote)).toMatchObject({ id: 2, version: 2 });
    expect(register('b', JSON.stringify(ORDER, null, 2))).toMatchObject({ id: 1, version: 1 });
    expect(register('a', withNote)).toMatchObject({ id: 2, version: 1 });
    expect(get('/subjects')).toEqual(['a', 'b']);
    expect(get('/subjects?subjectPrefix=b')).toEqual(['b']);
    expect(get('/subjects/b/versions')).toEqual([1, 2]);
    expect(get('/subjects/b/versions?offset=1&limit=1')).toEqual([2]);
    expect(get('/subjects/b/versions/latest')).toMatchObject({ subject: 'b', id: 2, schema: JSON.stringify(withNote) });
    expect(get('/subjects/b/versions/-1')).toEqual(get('/subjects/b/versions/2'));
    expect(get('/subjects/b/versions/1/schema')).toEqual(ORDER);
    expect(get('/schemas/ids/1/schema')).toEqual(ORDER);
    expect(get(`/schemas/guids/${get('/schemas/ids/2').guid}`).schema).toBe(JSON.stringify(withNote));
    expect(get('/schemas/ids/2/subjects')).toEqual(['a', 'b']);
    expect(get('/schemas/ids/2/versions')).toEqual([
      { subject: 'a', version: 1 },
      { subject: 'b', version: 2 },
    ]);
    expect(get('/schemas?latestOnly=true').map(({ id }) => id)).toEqual([2, 2]);
    expect(get('/schemas/types')).toEqual(['JSON', 'PROTOBUF', 'AVRO']);
  });

  test('lookup finds a version and registers nothing', () => {
    const { register, submit, get } = restApi();
    register('a%2Fb', ORDER);
    expect(submit('/subjects/a%2Fb', ORDER)).toMatchObject({ subject: 'a/b', id: 1, version: 1 });
    expect([submit('/subjects/a%2Fb', withNote), submit('/subjects/c', ORDER)]).toEqual([40403, 40401]);
    expect(get('/subjects/a%2Fb/versions')).toEqual([1]);
  });

  test.for([
    ['GET', '/subjects/x/versions', undefined, 40401],
    ['GET', '/subjects/x/versions/1', undefined, 40401],
    ['GET', '/subjects/a/versions/2', undefined, 40402],
    ['GET', '/subjects/a/versions/0', undefined, 42202],
    ['GET', '/subjects/a/versions/first', undefined, 42202],
    ['GET', '/schemas/ids/9', undefined, 40403],
    ['GET', '/subjects/%E0/versions', undefined, 400],
    ['GET', '/nothing', undefined, 404],
    ['PUT', '/subjects', {}, 405],
    ['POST', '/subjects/a/versions', undefined, 422],
    ['POST', '/subjects/a/versions', [], 400],
    ['POST', '/subjects/a/versions', { schema: ORDER }, 400],
    ['POST', '/subjects/a/versions', { schema: '"int"', references: [null] }, 400],
    ['POST', '/subjects/a/versions', {}, 42201],
    ['POST', '/subjects/a/versions', { schema: '{' }, 42201],
    ['POST', '/subjects/a/versions', { schema: '"int"', schemaType: 'XML' }, 42201],
    ['POST', '/subjects/a/versions', { schema: '"int"' }, 40901],
    ['POST', '/subjects/a/versions', { schema: '{}', schemaType: 'JSON' }, 40901],
    ['POST', '/subjects/b/versions', { schema: '"int"', version: 5 }, 42201],
    ['POST', '/subjects/:.eu:a/versions', { schema: '"int"' }, 42208],
    ['POST', '/subjects/a%0A/versions', { schema: '"int"' }, 42208],
    ['POST', '/compatibility/subjects/a/versions/2', { schema: '"int"' }, 40402],
    ['PUT', '/config', { compatibility: 'SIDEWAYS' }, 42203],
    ['PUT', '/config', { compatibilityLevel: 'NONE' }, 422],
    ['PUT', '/mode', { mode: 'WRITEONLY' }, 42204],
    ['GET', '/config/a', undefined, 40408],
    ['GET', '/mode/a', undefined, 40409],
  ])('%s %s with %j is refused with %i', ([method, path, body, code]) => {
    const { register, answer } = restApi();
    register('a', ORDER);
    const { status, body: text } = answer(method, path, body);
    expect(JSON.parse(text)).toEqual({ error_code: code, message: expect.any(String) });
    expect(String(status)).toBe(String(code).slice(0, 3));
  });

  test.for([
    ['AVRO', record([], { doc: '' }), record([])],
    ['JSON', { type: 'string', title: 'a' }, { title: 'a', type: 'string' }],
    [
      'PROTOBUF',
      'syntax="proto3"; message A { int32 x = 1; A y = 2; }',
      'syntax="proto3"; message A { .A y = 2; int32 x = 1; }',
    ],
  ])('normalize makes one %s schema of two spellings', ([schemaType, one, other]) => {
    const { submit, register, put, get } = restApi();
    const ids = (path) => [one, other].map((schema) => submit(path, schema, { schemaType }).version);
    expect(ids('/subjects/plain/versions')).toEqual([1, 2]);
    expect(ids('/subjects/asked/versions?normalize=true')).toEqual([1, 1]);
    put('/config/set', { normalize: true });
    expect(ids('/subjects/set/versions')).toEqual([1, 1]);
    expect(register('asked', get('/subjects/asked/versions/1').schema, { schemaType }).version).toBe(1);
  });

  test("a subject with any config of its own takes none of the registry's", () => {
    const { register, put, get, del } = restApi();
    put('/config', { compatibility: 'NONE', normalize: true });
    put('/config/a', { compatibilityGroup: 'major' });
    const own = { compatibilityLevel: 'BACKWARD', compatibilityGroup: 'major' };
    expect([get('/config/a'), get('/config/a?defaultToGlobal=true')]).toEqual([own, own]);
    register('a', ORDER);
    expect(register('a', withTotal)).toBe(40901);
    del('/config/a');
    expect(register('a', withTotal).version).toBe(2);
  });

  test.for(['AVRO', 'JSON', 'PROTOBUF'])('a byte order mark before %s is refused by name', (schemaType) => {
    const { body } = restApi().answer('POST', '/subjects/a/versions', { schemaType, schema: '\uFEFF{}' });
    expect(JSON.parse(body)).toEqual({ error_code: 42201, message: expect.stringContaining('byte order mark') });
  });

  test('metadata is kept, inherited and searched, and can split versions into groups', () => {
    const { register, get, put } = restApi();
    const major = (value) => ({ metadata: { properties: { major: value } } });
    register('a', ORDER, major('1'));
    expect(register('a', withNote)).toMatchObject({ version: 2, ...major('1') });
    expect(register('a', withTotal, major('2'))).toBe(40901);
    put('/config/a', { compatibilityGroup: 'major' });
    expect(register('a', withTotal, major('2')).version).toBe(3);
    expect(get('/subjects/a/metadata?key=major&value=1').version).toBe(2);
  });
});

describe('deletion', () => {
  test('of a version is soft, and then hard', () => {
    const { register, get, del, submit } = restApi();
    register('a', ORDER);
    register('a', withNote);
    expect(del('/subjects/a/versions/2?permanent=true')).toBe(40407);
    expect([del('/subjects/a/versions/latest'), del('/subjects/a/versions/2')]).toEqual([2, 40406]);
    expect(['', '?deleted=true', '?deletedOnly=true'].map((query) => get(`/subjects/a/versions${query}`))).toEqual([
      [1],
      [1, 2],
      [2],
    ]);
    expect([get('/subjects/a/versions/2'), get('/subjects/a/versions/2?deleted=true').id]).toEqual([40402, 2]);
    expect([submit('/subjects/a', withNote), submit('/subjects/a?deleted=true', withNote).id]).toEqual([40403, 2]);
    expect(get('/schemas/ids/2/schema')).toEqual(withNote);
    expect(del('/subjects/a/versions/2?permanent=true')).toBe(2);
    expect(get('/schemas/ids/2')).toBe(40403);
    expect(register('a', withNote)).toMatchObject({ id: 3, version: 2 });
  });

  test('of a subject keeps its numbers and settings until it is hard', () => {
    const { register, get, del, put } = restApi();
    register('a', ORDER);
    put('/config/a', { compatibility: 'FULL' });
    expect(['?permanent=true', '', ''].map((query) => del(`/subjects/a${query}`))).toEqual([40405, [1], 40404]);
    expect([get('/subjects'), get('/subjects?deleted=true'), get('/subjects/a/versions')]).toEqual([[], ['a'], 40401]);
    expect(register('a', ORDER)).toMatchObject({ id: 1, version: 2 });
    del('/subjects/a');
    expect(register('a', '"int"')).toMatchObject({ id: 2, version: 3 });
    expect(get('/config/a')).toEqual({ compatibilityLevel: 'FULL' });
    del('/subjects/a');
    expect(del('/subjects/a?permanent=true')).toEqual([2, 3]);
    expect([get('/config/a'), del('/subjects/a')]).toEqual([40408, 40401]);
  });

  test('spares what is referred to', () => {
    const { register, get, del } = restApi();
    const invoice = record([field('order', 'shop.Order')], { name: 'Invoice' });
    const references = [{ name: 'shop.Order', subject: 'order', version: 1 }];
    expect(register('invoice', invoice, { references })).toBe(42201);
    register('order', ORDER);
    expect(register('invoice', invoice)).toBe(42201);
    expect(register('invoice', invoice, { references: [{ ...references[0], version: -1 }] })).toMatchObject({
      id: 2,
      references,
    });
    expect(get('/subjects/order/versions/1/referencedby')).toEqual([2]);
    expect([del('/subjects/order'), del('/subjects/order/versions/1')]).toEqual([42206, 42206]);
    del('/subjects/invoice');
    expect([del('/subjects/order'), del('/subjects/order?permanent=true')]).toEqual([[1], 42206]);
  });
});

describe('modes', () => {
  test('READONLY refuses every change, but for a subject with its own mode', () => {
    const { register, put, del, get, submit } = restApi();
    register('a', ORDER);
    expect(put('/mode', { mode: 'readonly' })).toEqual({ mode: 'READONLY' });
    expect([register('a', withNote), del('/subjects/a'), put('/config', { compatibility: 'NONE' })]).toEqual([
      42205, 42205, 42205,
    ]);
    expect(submit('/subjects/a', ORDER).id).toBe(1);
    put('/mode/a', { mode: 'READWRITE' });
    expect(register('a', withNote).id).toBe(2);
    put('/mode', { mode: 'READONLY_OVERRIDE' });
    expect(del('/subjects/a')).toBe(42205);
    expect(del('/mode/a')).toEqual({ mode: 'READWRITE' });
    expect(get('/mode/a?defaultToGlobal=true')).toEqual({ mode: 'READONLY_OVERRIDE' });
  });

  test('IMPORT takes ids and versions as given, with no check of compatibility', () => {
    const { register, put } = restApi();
    register('old', ORDER);
    expect([register('a', '"int"', { id: 7 }), put('/mode', { mode: 'IMPORT' })]).toEqual([42205, 42205]);
    put('/mode?force=true', { mode: 'IMPORT' });
    expect(register('a', '"int"', { id: 7, version: 4 })).toMatchObject({ id: 7, version: 4 });
    expect(register('a', '"string"', { id: 100 })).toMatchObject({ id: 100, version: 5 });
    expect([register('a', '"long"'), register('b', '"long"', { id: 7 })]).toEqual([42205, 42205]);
    put('/mode', { mode: 'READWRITE' });
    expect(register('b', '"long"').id).toBe(101);
  });
});

describe('compatibility', () => {
  const x = (type, more) => record([field('x', type, more)]);
  const [int, long, none] = [x('int'), x('long'), record([])];
  const optional = (type) => x(type, { default: type === 'int' ? 0 : '' });
  // Only the last step of each history is put to the test.
  const HISTORIES = {
    widen: [int, long],
    narrow: [long, int],
    retype: [int, x('string')],
    retypeInTwoSteps: [optional('int'), none, optional('string')],
    requireInTwoSteps: [none, optional('int'), int],
    dropInTwoSteps: [int, optional('int'), none],
  };
  const TWO_STEPS = ['retypeInTwoSteps', 'requireInTwoSteps', 'dropInTwoSteps'];

  test.for([
    ['NONE', Object.keys(HISTORIES)],
    [undefined, ['widen', ...TWO_STEPS]],
    ['BACKWARD', ['widen', ...TWO_STEPS]],
    ['FORWARD', ['narrow', ...TWO_STEPS]],
    ['FULL', TWO_STEPS],
    ['BACKWARD_TRANSITIVE', ['widen', 'dropInTwoSteps']],
    ['FORWARD_TRANSITIVE', ['narrow', 'requireInTwoSteps']],
    ['FULL_TRANSITIVE', []],
  ])('%s allows %j', ([compatibility, allowed]) => {
    const passing = Object.entries(HISTORIES).filter(([, history]) => {
      const { register, put, del, submit } = restApi();
      put('/config/a', { compatibility: 'NONE' });
      for (const schema of history.slice(0, -1)) register('a', schema);
      del('/config/a');
      if (compatibility) put('/config', { compatibility });
      const foretold = submit('/compatibility/subjects/a/versions', history.at(-1));
      const isTaken = register('a', history.at(-1)) !== 40901;
      expect(foretold).toEqual({ is_compatible: isTaken });
      return isTaken;
    });
    expect(passing.map(([name]) => name)).toEqual(allowed);
  });

  test('verbose messages name the path, the cause and the version', () => {
    const { register, submit, put } = restApi();
    const ask = (schema) => submit('/compatibility/subjects/a/versions/latest?verbose=true', schema);
    expect(ask(ORDER)).toEqual({ is_compatible: true, messages: [] });
    register('a', ORDER);
    expect(ask(withTotal).messages.slice(0, 2)).toEqual([
      "{errorType:'READER_FIELD_MISSING_DEFAULT_VALUE', description:'At path '/fields/1': the field total has no default in the new schema, and is missing in the old schema'}",
      '{oldSchemaVersion: 1}',
    ]);
    put('/config', { compatibility: 'FORWARD' });
    expect(ask(none).messages[0]).toMatch('id has no default in the old schema, and is missing in the new schema');
    expect(ask('"nope"')).toEqual({ is_compatible: false, messages: [expect.stringMatching(/Invalid schema.*nope/)] });
  });
});
