import http from 'node:http';
import { ORDER } from './rest.js';

export const ORDER_BODY = JSON.stringify({ schema: JSON.stringify(ORDER) });

/** Through Node's shared agent, as most clients go. Resolves to the status, the content type and the text. */
export function request(url, { method = 'GET', headers = {}, body = undefined, ...more } = {}) {
  return new Promise((resolve, reject) => {
    const sent = http.request(url, { method, headers, ...more }, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      resolve({ status: response.statusCode, type: response.headers['content-type'], text });
    });
    sent.on('error', reject);
    sent.end(body);
  });
}

export const register = (url, subject = 'orders-value') =>
  request(`${url}/subjects/${subject}/versions`, { method: 'POST', body: ORDER_BODY });
