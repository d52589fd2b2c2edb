import { errorAnswer, route } from '../../../src/registry/rest/router.js';
import { Store } from '../../../src/registry/store/store.js';

export const record = (fields, more = {}) => ({ type: 'record', name: 'Order', namespace: 'shop', fields, ...more });
export const field = (name, type, more = {}) => ({ name, type, ...more });
export const ORDER = record([field('id', 'string')]);

const textOf = (schema) => (typeof schema === 'string' ? schema : JSON.stringify(schema));

/** A registry's REST API with no transport. Calls return the body, or else the error's code. */
export function restApi() {
  const store = new Store();
  function answer(method, path, body) {
    const request = { method, path, body: JSON.stringify(body) ?? '', contentType: undefined, accept: undefined };
    try {
      return route(store, request).apply();
    } catch (error) {
      return errorAnswer(error);
    }
  }
  const caller = (method) => (path, body) => {
    const { errorCode, body: text } = answer(method, path, body);
    return errorCode ?? JSON.parse(text);
  };
  const submit = (path, schema, more = {}) => caller('POST')(path, { schema: textOf(schema), ...more });
  return {
    answer,
    submit,
    get: caller('GET'),
    put: caller('PUT'),
    del: caller('DELETE'),
    register: (subject, schema, more) => submit(`/subjects/${subject}/versions`, schema, more),
  };
}
