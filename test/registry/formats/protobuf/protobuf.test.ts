import { expect, test } from 'vitest';
import { parseSchema } from '../../../../src/registry/formats/parse.js';

const parse = (body, syntax = 'proto3', dependencies = []) =>
  parseSchema('PROTOBUF', `syntax = "${syntax}"; ${body}`, dependencies);
const found = (reader, writer) => reader.problemsReading(writer).map(({ kind, path }) => `${kind} ${path}`);
const m = (fields) => `message M { ${fields} }`;

test.for([
  [m('int64 b = 1; string c = 2;'), m('bool a = 1; string d = 3;'), []],
  [m('enum E { A = 0; } E a = 1;'), m('int32 a = 1;'), []],
  [m('sint32 a = 1;'), m('int32 a = 1;'), ['FIELD_SCALAR_KIND_CHANGED #/M/1']],
  [m('M a = 1;'), m('bytes a = 1;'), ['FIELD_KIND_CHANGED #/M/1']],
  [m('map<int32, string> a = 1;'), m('map<string, string> a = 1;'), ['FIELD_SCALAR_KIND_CHANGED #/M/1']],
  [`${m('N a = 1;')} message N {}`, m('M a = 1;'), ['FIELD_NAMED_TYPE_CHANGED #/M/1']],
  [m('optional int32 a = 1;'), m('repeated int32 a = 1;'), ['FIELD_NUMERIC_LABEL_CHANGED #/M/1']],
  [m('optional string a = 1;'), m('repeated string a = 1;'), []],
  [m(''), m('optional int32 a = 1;'), []],
  [m(''), m('message N {}'), ['MESSAGE_REMOVED #/M/N']],
  [`package b; ${m('')}`, `package a; ${m('')}`, ['PACKAGE_CHANGED #/']],
  [m('oneof o { int32 a = 1; int32 b = 2; }'), m('int32 a = 1;'), []],
  [m('oneof o { int32 a = 1; }'), m('oneof o { int32 a = 1; int32 b = 2; }'), ['ONEOF_FIELD_REMOVED #/M/o/2']],
  [
    m('oneof o { int32 a = 1; int32 b = 2; }'),
    m('int32 a = 1; int32 b = 2;'),
    ['MULTIPLE_FIELDS_MOVED_TO_ONEOF #/M/o'],
  ],
  [
    m('oneof o { int32 a = 1; int32 b = 2; }'),
    m('oneof o { int32 a = 1; } int32 b = 2;'),
    ['FIELD_MOVED_TO_EXISTING_ONEOF #/M/o'],
  ],
])('%s reading %s finds %j', ([reader, writer, expected]) => {
  expect(found(parse(reader), parse(writer))).toEqual(expected);
});

test('a required field can neither come nor go', () => {
  const [without, having] = [parse(m(''), 'proto2'), parse(m('required int32 a = 1;'), 'proto2')];
  expect([found(having, without), found(without, having)]).toEqual([
    ['REQUIRED_FIELD_ADDED #/M/1'],
    ['REQUIRED_FIELD_REMOVED #/M/1'],
  ]);
});

test('a change in an imported message counts', () => {
  const using = (type) =>
    parse(`import "n.proto"; ${m('lib.N n = 1;')}`, 'proto3', [
      { name: 'n.proto', text: `syntax = "proto3"; package lib; message N { ${type} a = 1; }` },
    ]);
  expect(found(using('string'), using('int32'))).toEqual(['FIELD_SCALAR_KIND_CHANGED #/N/1']);
});

test.for([[m('Missing a = 1;')], [m('required int32 a = 1;')], ['message M {']])('%s is invalid', ([body]) => {
  expect(() => parse(body)).toThrow(/^Invalid schema of type PROTOBUF, details: ./);
});

test('well-known files need no reference', () => {
  const files = [
    ...'any api descriptor duration empty field_mask source_context struct timestamp type wrappers'
      .split(' ')
      .map((name) => `google/protobuf/${name}`),
    ...'calendar_period color date datetime dayofweek decimal expr fraction interval latlng money month phone_number postal_address quaternion timeofday'
      .split(' ')
      .map((name) => `google/type/${name}`),
    'confluent/meta',
    'confluent/type/decimal',
  ];
  const fields = 'google.type.Money price = 1 [(confluent.field_meta).doc = "Net"]; google.protobuf.Timestamp at = 2;';
  const schema = parse(`${files.map((file) => `import "${file}.proto";`).join('')} ${m(fields)}`);
  const value = { price: { currencyCode: 'EUR', units: 5, nanos: 0 }, at: { seconds: 1, nanos: 2 } };
  expect(schema.decode(schema.encode(value))).toEqual(value);
});

const RICH = `syntax = "proto3";
package shop;

import "google/protobuf/timestamp.proto";

option java_package = "com.shop";
option optimize_for = SPEED;

message Order {
  reserved 9 to 11;
  reserved "old";

  optional string note = 1 [
    deprecated = true,
    (confluent.field_meta) = {
      tags: [
        "PII"
      ]
    },
    json_name = "remark"
  ];
  map<string, .shop.Order.Line> by_sku = 2;
  repeated .shop.State states = 5;
  .google.protobuf.Timestamp at = 6;

  oneof payment {
    string card = 3;
    uint64 account = 4;
  }

  message Line {
    sint64 count = 1;
    bytes tag = 2;
  }
}
enum State {
  NEW = 0;
  PAID = 1;
}

service Orders {
  rpc Watch (.shop.Order) returns (stream .shop.Order);
}
`;

test.for([
  [RICH],
  [
    'syntax = "proto2";\n\nmessage M {\n  required int32 a = 1 [default = 5];\n\n  extensions 100 to 199;\n}\n\nextend .M {\n  optional string b = 100;\n}\n',
  ],
])('text is served in one layout, and survives the trip through a descriptor: %#', ([text]) => {
  const schema = parseSchema('PROTOBUF', text);
  const normal = (given) => parseSchema('PROTOBUF', given, [], { normalize: true }).text;
  expect(parseSchema('PROTOBUF', `// A comment\n${text.replaceAll('\n', ' ')}`).text).toBe(text);
  expect(normal(schema.serialized())).toBe(normal(text));
});

test('values are plain, exact and checked, behind the indexes of their message', () => {
  const schema = parseSchema('PROTOBUF', RICH);
  const value = { bySku: { a: { count: 0, tag: Buffer.from('x') } }, account: 2n ** 63n + 1n, states: ['PAID', 'NEW'] };
  expect(schema.decode(schema.encode(value))).toStrictEqual(value);
  expect([...schema.encode({})]).toEqual([0]);
  expect([...schema.encode({ count: -1 }, 'Order.Line')]).toEqual([4, 0, 0, 8, 1]);
  expect(schema.decode(Buffer.of(4, 0, 0, 8, 1))).toEqual({ count: -1, tag: Buffer.alloc(0) });
  expect(() => schema.encode({ by_sku: {} })).toThrow(/by_sku is no field of Order, which has note, bySku/);
  expect(() => schema.encode({ account: -1 })).toThrow('account must be a whole number that fits uint64, but is -1');
  expect(() => schema.encode({ card: 'a', account: 1 })).toThrow('only one of card and account');
  expect(() => schema.encode({ states: ['LOST'] })).toThrow('states must be one of NEW, PAID');
  expect(() => schema.encode({}, 'Line')).toThrow('no message Line, only shop.Order, shop.Order.Line');
});

test("a map's entry, as a descriptor has it, is read as a map and counts among the indexes", () => {
  const entry = 'message AEntry { option map_entry = true; string key = 1; int32 value = 2; }';
  const schema = parse(m(`repeated AEntry a = 1; ${entry} message N {}`));
  expect(schema.decode(schema.encode({ a: { x: 1 } }))).toEqual({ a: { x: 1 } });
  expect([...schema.encode({}, 'M.N')]).toEqual([4, 0, 2]);
});

test('the keys of maps are exact and checked', () => {
  const schema = parse(m('map<int64, string> a = 1; map<bool, int32> b = 2;'));
  const value = { a: { '-7': 'x', 12345678: 'y', '9007199254740993': 'z' }, b: { false: 1 } };
  expect(schema.decode(schema.encode(value))).toEqual(value);
  expect(() => schema.encode({ a: { k: 'x' } })).toThrow('a key of a must be a whole number');
});

test("a descriptor keeps an enum's default first", () => {
  expect(parseSchema('PROTOBUF', parse('enum E { A = 0; B = -1; }').serialized()).text).toMatch(/A = 0;\s+B = -1;/);
});

test('absent fields are read as their defaults, whatever they are called', () => {
  const schema = parse(
    m('enum E { A = 0; } string toString = 1; int64 b = 2; E e = 3; repeated bool r = 4; map<bool, E> m = 5;'),
  );
  expect(schema.decode(Buffer.of(0))).toEqual({ toString: '', b: 0, e: 'A', r: [], m: {} });
});
