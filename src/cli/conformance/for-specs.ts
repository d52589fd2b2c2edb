// What the bundled specs import besides the package's entries. The build fails for an import that is missing here.
export * from '../../api/start-kafka.js';
export * from '../../base/address.js';
export * from '../../kafka/protocol/apis.js';
export * from '../../kafka/protocol/data.js';
export * from '../../kafka/protocol/error-codes.js';
export * from '../../kafka/protocol/frames.js';
export * from '../../kafka/protocol/generated/api-tables.js';
export * from '../../kafka/protocol/records/build-batch.js';
export * from '../../kafka/protocol/records/layout.js';
export * from '../../kafka/protocol/records/marker.js';
export * from '../../kafka/protocol/records/record-batch.js';
export * from '../../kafka/protocol/tables.js';
export * from '../../targets/proxied-target.js';
export * from '../../targets/real/launch.js';
export * from '../../targets/real/probe.js';
