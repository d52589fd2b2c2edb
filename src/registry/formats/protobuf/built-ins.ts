import type { IEnum, INamespace, IType } from 'protobufjs';
import { protobuf } from './library.js';
import { parseProto } from './parser.js';
import { type Declarations, emptyFile, emptyMessage, type ProtoFile } from './proto-file.js';

/** Numbers its fields from 1. */
function message(name: string, fields: string): string {
  const numbered = fields.split(', ').map((field, index) => `${field} = ${index + 1};`);
  return `message ${name} { ${numbered.join(' ')} }`;
}

/** Numbers its values from 0. */
function enumeration(name: string, values: string): string {
  const numbered = values.split(' ').map((value, index) => `${value} = ${index};`);
  return `enum ${name} { ${numbered.join(' ')} }`;
}

const GOOGLE_TYPES = [
  enumeration('CalendarPeriod', 'CALENDAR_PERIOD_UNSPECIFIED DAY WEEK FORTNIGHT MONTH QUARTER HALF YEAR'),
  message('Color', 'float red, float green, float blue, google.protobuf.FloatValue alpha'),
  message('Date', 'int32 year, int32 month, int32 day'),
  `message DateTime {
      int32 year = 1; int32 month = 2; int32 day = 3; int32 hours = 4; int32 minutes = 5; int32 seconds = 6;
      int32 nanos = 7; oneof time_offset { google.protobuf.Duration utc_offset = 8; TimeZone time_zone = 9; }
    }
    ${message('TimeZone', 'string id, string version')}`,
  enumeration('DayOfWeek', 'DAY_OF_WEEK_UNSPECIFIED MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY'),
  message('Decimal', 'string value'),
  message('Expr', 'string expression, string title, string description, string location'),
  message('Fraction', 'int64 numerator, int64 denominator'),
  message('Interval', 'google.protobuf.Timestamp start_time, google.protobuf.Timestamp end_time'),
  message('LatLng', 'double latitude, double longitude'),
  message('Money', 'string currency_code, int64 units, int32 nanos'),
  enumeration(
    'Month',
    'MONTH_UNSPECIFIED JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER',
  ),
  `message PhoneNumber {
      ${message('ShortCode', 'string region_code, string number')}
      oneof kind { string e164_number = 1; ShortCode short_code = 2; } string extension = 3;
    }`,
  message(
    'PostalAddress',
    'int32 revision, string region_code, string language_code, string postal_code, string sorting_code, ' +
      'string administrative_area, string locality, string sublocality, repeated string address_lines, ' +
      'repeated string recipients, string organization',
  ),
  message('Quaternion', 'double x, double y, double z, double w'),
  message('TimeOfDay', 'int32 hours, int32 minutes, int32 seconds, int32 nanos'),
];

const META = `${message('Meta', 'string doc, map<string,string> params, repeated string tags, repeated Rule rules')}
  ${message('Rule', 'string name, string doc, string expr, string sql')}
  extend google.protobuf.FileOptions { Meta file_meta = 1088; }
  extend google.protobuf.MessageOptions { Meta message_meta = 1088; }
  extend google.protobuf.FieldOptions { Meta field_meta = 1088; }
  extend google.protobuf.EnumOptions { Meta enum_meta = 1088; }
  extend google.protobuf.EnumValueOptions { Meta enum_value_meta = 1088; }`;

const CONFLUENT_TYPES = [
  message('Decimal', 'bytes value, uint32 precision, int32 scale'),
  message('Variant', 'bytes metadata, bytes value'),
];

const COMMON = ['any', 'duration', 'empty', 'field_mask', 'struct', 'timestamp', 'wrappers'];

/** The files whose types any schema may use with no reference. */
export function builtInFiles(): ProtoFile[] {
  const file = (name: string, body: string) => parseProto(`syntax = "proto3"; package ${name}; ${body}`);
  const bundled = (syntax: string, roots: (INamespace | null)[]) => {
    const inner = (outer: INamespace | null | undefined, name: string) =>
      outer?.nested?.[name] as INamespace | undefined;
    const nested = Object.assign({}, ...roots.map((root) => inner(inner(root, 'google'), 'protobuf')?.nested));
    return { ...emptyFile(), syntax, package: 'google.protobuf', ...declarationsOf({ nested }, syntax) };
  };
  return [
    file('google.type', GOOGLE_TYPES.join(' ')),
    file('confluent', META),
    file('confluent.type', CONFLUENT_TYPES.join(' ')),
    bundled('proto2', [require('protobufjs/google/protobuf/descriptor.json')]),
    bundled('proto3', [
      require('protobufjs/google/protobuf/api.json'),
      require('protobufjs/google/protobuf/source_context.json'),
      require('protobufjs/google/protobuf/type.json'),
      ...COMMON.map((name) => protobuf().common.get(`google/protobuf/${name}.proto`)),
    ]),
  ];
}

/** From protobufjs's JSON. */
function declarationsOf({ nested = {} }: INamespace, syntax: string): Pick<Declarations, 'messages' | 'enums'> {
  const all = Object.entries(nested as Record<string, Partial<IType & IEnum>>);
  const enums = all.flatMap(([name, { values }]) => {
    const members = Object.entries(values ?? {}).map(([key, number]) => ({ name: key, number, options: [] }));
    return values ? [{ name, options: [], reserved: [], values: members }] : [];
  });
  const messages = all.flatMap(([name, type]) => {
    const fields = Object.entries(type.fields ?? {}).map(([key, { id, rule, ...field }]) => ({
      label: rule ?? (syntax === 'proto2' ? 'optional' : undefined),
      type: field.type,
      keyType: (field as { keyType?: string }).keyType,
      name: key,
      number: id,
      options: [],
    }));
    const oneofs = Object.entries(type.oneofs ?? {}).map(([key, { oneof }]) => ({
      name: key,
      options: [],
      fields: fields.filter((field) => oneof.includes(field.name)),
    }));
    const loose = fields.filter((field) => !oneofs.some((oneof) => oneof.fields.includes(field)));
    return type.fields ? [{ ...emptyMessage(name), fields: loose, oneofs, ...declarationsOf(type, syntax) }] : [];
  });
  return { messages, enums };
}
