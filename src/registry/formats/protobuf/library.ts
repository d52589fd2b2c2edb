import { lazily } from '../../../base/lazily.js';

export const protobuf = lazily((): typeof import('protobufjs') => require('protobufjs'));

const META = `syntax = "proto3"; package confluent;
  message Meta { string doc = 1; repeated Param params = 2; repeated string tags = 3; repeated Rule rules = 4; }
  message Param { string key = 1; string value = 2; }
  message Rule { string name = 1; string doc = 2; string expr = 3; string sql = 4; }`;

/** Of custom options it knows Confluent's, such as `(confluent.field_meta)`, each as `meta`. */
export const fileDescriptorType = lazily(() => {
  const { Root, Field, parse } = protobuf();
  const root = Root.fromJSON(require('protobufjs/google/protobuf/descriptor.json'));
  parse(META, root);
  for (const holder of ['File', 'Message', 'Field', 'Enum', 'EnumValue']) {
    root.lookupType(`google.protobuf.${holder}Options`).add(new Field('meta', 1088, '.confluent.Meta'));
  }
  return root.lookupType('google.protobuf.FileDescriptorProto');
});
