import { expect, test } from 'vitest';
import { restApi } from '../../support/rest.js';
import { verdict } from '../../support/verdict.js';

// Each verdict is that of Confluent's provider, 8.3.1.

const file = (body) => `syntax = "proto3"; ${body}`;
const m = (fields) => file(`message M { ${fields} }`);

test.for([
  ['invalid', 'edition = "2024"; message M {}'],
  ['invalid', 'message M { int32 a = 1; }'],
  ['invalid', file('message M {} enum M { A = 0; }')],
  ['invalid', file('import "line.proto"; message M { Line a = 1; }')],
  ['invalid', m('map<double, string> a = 1;')],
  ['invalid', m('int32 a = 1; /* Old */ int32 b = 2;')],
  ['valid', file('import "rules.proto"; message M { int32 a = 1 [(rules.int) = { in: [1, 2] not { is: 3 } }]; }')],
  ['valid', m('google.protobuf.Duration a = 1; google.type.Money b = 2; confluent.type.Variant c = 3;')],
  ['valid', m('reserved 1; int32 a = 1; int32 b = 1; int32 c = 19000; enum E { A = 1; }')],
])('%s: %s', ([expected, schema]) => {
  expect(verdict('PROTOBUF', [schema])).toBe(expected);
});

test.for([
  ['incompatible', 'oneof o { bool a = 1; bool b = 2; }', 'oneof o { bool a = 1; } bool b = 2;'],
  ['incompatible', 'oneof o { bool a = 1; bool b = 2; }', 'oneof o { bool a = 1; } oneof u { bool b = 2; }'],
  ['incompatible', 'oneof o { bool a = 1; }', 'oneof o { string a = 1; }'],
  ['compatible', 'string a = 1;', 'oneof o { double a = 1; bool b = 2; }'],
  ['compatible', 'oneof o { bool a = 1; bool b = 2; }', 'repeated M a = 1;'],
  ['compatible', 'oneof o { bool a = 1; } oneof u { bool b = 2; }', 'oneof v { bool a = 1; string b = 2; }'],
  ['same', 'oneof o { bool a = 1; } bool b = 2; // Flag\n', 'bool b=0x2; oneof o { bool a = 1; }'],
  ['compatible', 'bool a = 1 [(x) = 1];', 'bool a = 1 [(x) = 2];'],
  [
    'same',
    'map<string, M> a = 1;',
    'repeated AEntry a = 1; message AEntry { option map_entry = true; string key = 1; .M value = 2; }',
    { normalize: true },
  ],
  [
    'same',
    'bool a = 1 [deprecated = true, (confluent.field_meta).tags = "PII"];',
    'bool a = 1 [(confluent.field_meta) = { tags: ["PII"] }, deprecated = true];',
    { normalize: true },
  ],
])('%s: %s, then %s', ([expected, first, second, options]) => {
  expect(verdict('PROTOBUF', [m(first), m(second)], options)).toBe(expected);
});

test('an option counts before the package as after it, in text and in a descriptor', () => {
  const { register, submit, get } = restApi();
  const schemaType = 'PROTOBUF';
  register('a', file('option go_package = "shop/v1"; package shop; message M { bool is_paid = 1; }'), { schemaType });
  const { schema } = get('/schemas/ids/1?format=serialized');
  expect(submit('/subjects/a', schema, { schemaType }).schema).toBe(
    'syntax = "proto3";\npackage shop;\n\noption go_package = "shop/v1";\n\nmessage M {\n  bool is_paid = 1;\n}\n',
  );
});

test('text, normalized text and a descriptor each get the id of their canonical text', () => {
  const { register, submit, get } = restApi();
  const [text, more] = [m('M next = 1;'), { schemaType: 'PROTOBUF' }];
  expect([
    register('a', text, more).id,
    submit('/subjects/b/versions?normalize=true', text, more).id,
    register('c', get('/schemas/ids/1?format=serialized').schema, more).id,
  ]).toEqual([1, 2, 2]);
});
