import { lazily } from '../../../base/lazily.js';

export const protobuf = lazily((): typeof import('protobufjs') => require('protobufjs'));

export const fileDescriptorType = lazily(() =>
  protobuf()
    .Root.fromJSON(require('protobufjs/google/protobuf/descriptor.json'))
    .lookupType('google.protobuf.FileDescriptorProto'),
);
