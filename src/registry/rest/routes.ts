import { SCHEMA_TYPES } from '../formats/parse.js';
import { deleteSubject, deleteVersion } from '../store/deletion.js';
import type { Call } from './call.js';
import type { RegistryOperation } from './request.js';
import * as schemas from './schemas.js';
import * as settings from './settings.js';

const { byId, namedVersion, textOf, usesOfId, Verbatim, versionView } = schemas;

function register(call: Call) {
  const { subject: _, ...view } = versionView(call, call.store.register(call.subject, call.submission));
  return view;
}

/** What each operation answers, by method and path. A segment that starts with a colon is a parameter. */
export const ROUTES: Record<RegistryOperation, Record<string, (call: Call) => unknown>> = {
  register: { 'POST /subjects/:subject/versions': register },
  lookup: {
    'POST /subjects/:subject': (call) =>
      versionView(call, call.store.lookUp(call.subject, call.submission, call.flag('deleted'))),
  },
  getSchema: {
    'GET /schemas/ids/:id': schemas.getSchema,
    'GET /schemas/guids/:guid': schemas.getSchema,
    'GET /schemas/ids/:id/schema': (call) => new Verbatim(textOf(call, byId(call))),
  },
  getVersion: {
    'GET /subjects/:subject/versions/:version': (call) => versionView(call, namedVersion(call)),
    'GET /subjects/:subject/versions/:version/schema': (call) => new Verbatim(textOf(call, namedVersion(call))),
    'GET /subjects/:subject/metadata': schemas.latestWithMetadata,
  },
  list: {
    'GET /': () => ({}),
    'GET /contexts': () => ['.'],
    'GET /subjects': schemas.listSubjects,
    'GET /subjects/:subject/versions': schemas.listVersions,
    'GET /subjects/:subject/versions/:version/referencedby': schemas.referencedBy,
    'GET /schemas': schemas.listSchemas,
    'GET /schemas/types': () => SCHEMA_TYPES,
    'GET /schemas/ids/:id/subjects': (call) => call.page([...new Set(usesOfId(call).map(({ subject }) => subject))]),
    'GET /schemas/ids/:id/versions': (call) =>
      call.page(usesOfId(call)).map(({ subject, version }) => ({ subject, version })),
    // Confluent's serializers ask this before they fall back on the topic's name. None can be made here.
    'GET /associations/resources/:namespace/:resource': () => [],
  },
  delete: {
    'DELETE /subjects/:subject': (call) => deleteSubject(call.store, call.subject, call.flag('permanent')),
    'DELETE /subjects/:subject/versions/:version': (call) =>
      deleteVersion(call.store, call.subject, call.version, call.flag('permanent')),
  },
  compatibility: {
    'POST /compatibility/subjects/:subject/versions': schemas.testCompatibility,
    'POST /compatibility/subjects/:subject/versions/:version': schemas.testCompatibility,
  },
  config: {
    'GET /config': settings.getConfig,
    'PUT /config': settings.updateConfig,
    'DELETE /config': settings.deleteConfig,
    'GET /config/:subject': settings.getConfig,
    'PUT /config/:subject': settings.updateConfig,
    'DELETE /config/:subject': settings.deleteConfig,
  },
  mode: {
    'GET /mode': settings.getMode,
    'PUT /mode': settings.updateMode,
    'GET /mode/:subject': settings.getMode,
    'PUT /mode/:subject': settings.updateMode,
    'DELETE /mode/:subject': settings.deleteMode,
  },
};
