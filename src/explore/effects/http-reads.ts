import type { SeenHttpCall } from '../../intercept/calls/call.js';

/** Whole words, so that Checkout and Listen are none. */
const READ_VERB = /^(Batch)?(Get|List|Search|Query|Scan|Find|Lookup|Describe|Check|Watch)(?![a-z])/;
/** As in CheckOut, GetOrCreate and FindAndModify. */
const ALSO_WRITES = /^Check(In|Out)(?![a-z])|[a-z](And|Or)[A-Z]/;
/** A search takes its terms in a body, as Elasticsearch's and many others do. */
const SEARCH_PATH = /[/:](_?search|_msearch|_mget|_count)$/;
/** Created, Accepted and No Content. A search has results to give. */
const STATUSES_OF_A_WRITE = ['201', '202', '204'];
const GRAPHQL_READ = /^\s*\{.*"query"\s*:\s*"(\s|\\n)*(query\b|\{)/s;
const OAUTH_REQUEST = /(^|&)grant_type=|"grant_type"\s*:/;

/** Whether it is a POST that its protocol defines as a read, or as safe to repeat. */
export function isReadByPost({ method, path, headers, body }: SeenHttpCall, status = ''): boolean {
  if (method !== 'POST') return false;
  const type = headers['content-type'] ?? '';
  // gRPC names the method in its path, and the JSON APIs of AWS in a header.
  const procedure = type.startsWith('application/grpc') ? path : headers['x-amz-target'];
  if (procedure !== undefined) return isNamedAsRead(procedure.replace(/.*[./]/, ''));
  const isSearch = SEARCH_PATH.test(path) && !STATUSES_OF_A_WRITE.includes(status);
  return isSearch || type.includes('vnd.schemaregistry') || GRAPHQL_READ.test(body) || OAUTH_REQUEST.test(body);
}

function isNamedAsRead(name: string): boolean {
  return READ_VERB.test(name) && !ALSO_WRITES.test(name);
}
