/** The parts of Protobuf's `FileDescriptorProto` that matter here, with enums by their names. */

export type Options = Record<string, unknown>;

export interface Range {
  start: number;
  end: number;
}

export interface FieldDescriptor {
  name: string;
  number: number;
  label?: string;
  type?: string;
  typeName?: string;
  extendee?: string;
  defaultValue?: string;
  oneofIndex?: number;
  jsonName?: string;
  proto3Optional?: boolean;
  options?: Options;
}

export interface EnumDescriptor {
  name: string;
  value?: { name: string; number: number; options?: Options }[];
  /** Both ends count. */
  reservedRange?: Range[];
  reservedName?: string[];
  options?: Options;
}

export interface MessageDescriptor {
  name: string;
  field?: FieldDescriptor[];
  oneofDecl?: { name: string }[];
  nestedType?: MessageDescriptor[];
  enumType?: EnumDescriptor[];
  extension?: FieldDescriptor[];
  /** These two leave their end out. */
  reservedRange?: Range[];
  extensionRange?: Range[];
  reservedName?: string[];
  options?: Options;
}

export interface MethodDescriptor {
  name: string;
  inputType: string;
  outputType: string;
  clientStreaming?: boolean;
  serverStreaming?: boolean;
  options?: Options;
}

export interface FileDescriptor {
  name?: string;
  package?: string;
  syntax?: string;
  dependency?: string[];
  publicDependency?: number[];
  weakDependency?: number[];
  messageType?: MessageDescriptor[];
  enumType?: EnumDescriptor[];
  extension?: FieldDescriptor[];
  service?: { name: string; method?: MethodDescriptor[]; options?: Options }[];
  options?: Options;
}

export function camelCase(name: string): string {
  return name.replace(/_+(.?)/g, (_, letter: string) => letter.toUpperCase());
}
