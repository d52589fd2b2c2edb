import type { SeenHttpCall } from '../../intercept/calls/call.js';

/** Whole words, so that Checkout and Listen are none. */
const READ_VERB = /^(Batch)?(Get|List|Search|Query|Scan|Find|Lookup|Describe|Check|Watch)(?![a-z])/;
/** As in CheckOut, GetOrCreate and FindAndModify. */
const ALSO_WRITES = /^Check(In|Out)(?![a-z])|[a-z](And|Or)[A-Z]/;
/** A search takes its terms in a body, as Elasticsearch's and many others do. */
const SEARCH_PATH = /[/:](_?search|_msearch|_mget|_count)$/;
const GRAPHQL_READ = /^\s*\{.*"query"\s*:\s*"(\s|\\n)*(query\b|\{)/s;
const OAUTH_REQUEST = /(^|&)grant_type=|"grant_type"\s*:/;

/** Whether it is a POST that its protocol defines as a read, or as safe to repeat. */
export function isReadByPost({ method, path, headers, body }: SeenHttpCall): boolean {
  if (method !== 'POST') return false;
  const type = headers['content-type'] ?? '';
  // gRPC names the method in its path, and the JSON APIs of AWS in a header.
  const procedure = type.startsWith('application/grpc') ? path : headers['x-amz-target'];
  if (procedure !== undefined) return isNamedAsRead(procedure.replace(/.*[./]/, ''));
  return (
    type.includes('vnd.schemaregistry') || SEARCH_PATH.test(path) || GRAPHQL_READ.test(body) || OAUTH_REQUEST.test(body)
  );
}

function isNamedAsRead(name: string): boolean {
  return READ_VERB.test(name) && !ALSO_WRITES.test(name);
}
