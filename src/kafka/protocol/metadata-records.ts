import type { Draft } from './apis.js';
import type { Data, DataName } from './data.js';
import { MalformedError } from './error-codes.js';
import { DATA_TABLES } from './generated/data-tables.js';
import { Reader } from './reader.js';
import { messageCodec } from './struct-codec.js';

/** Raft's own records, and the one that only shows that time passes. */
type Bookkeeping =
  'KRaftVersionRecord' | 'SnapshotFooterRecord' | 'SnapshotHeaderRecord' | 'VotersRecord' | 'NoOpRecord';
type RecordName = Exclude<Extract<DataName, `${string}Record`>, Bookkeeping>;

/** A record of the metadata log, with Kafka's name for it and Kafka's fields, less the secrets of SCRAM. */
export type MetadataLogRecord = {
  [N in RecordName]: { type: N } & Omit<Data<N>, 'salt' | 'storedKey' | 'serverKey'>;
}[RecordName];

/** A field that is left out takes the schema's default. */
export function metadataLogRecord<N extends RecordName>(type: N, draft: Draft<Data<N>>): MetadataLogRecord {
  const table = DATA_TABLES[type];
  return withoutSecrets(type, messageCodec(table, table.versions[1]).complete(draft as Record<string, unknown>));
}

/** Reads the value of a record in `__cluster_metadata`. A NoOpRecord gives `undefined`. */
export function decodeMetadataRecord(value: Buffer): MetadataLogRecord | undefined {
  const reader = new Reader(value);
  const [_frameVersion, recordType, version] = [
    reader.unsignedVarint(),
    reader.unsignedVarint(),
    reader.unsignedVarint(),
  ];
  const names = Object.keys(DATA_TABLES) as DataName[];
  const type = names.find((name) => name.endsWith('Record') && DATA_TABLES[name].recordType === recordType);
  if (type === undefined) throw new MalformedError(`There is no metadata record of type ${recordType}`);
  return type === 'NoOpRecord'
    ? undefined
    : withoutSecrets(type, messageCodec(DATA_TABLES[type], version).read(reader));
}

function withoutSecrets(type: DataName, data: Record<string, unknown>): MetadataLogRecord {
  const { salt: _salt, storedKey: _storedKey, serverKey: _serverKey, ...fields } = data;
  return { type, ...fields } as MetadataLogRecord;
}
