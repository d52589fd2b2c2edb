import { join, relative } from 'node:path';
import { OWN_DIRECTORY } from '../../sim/node/call-sites.js';
import type { Pattern } from './patterns.js';

const PAGE = join(OWN_DIRECTORY, '..', 'docs', 'concepts', 'bugs.md');

/** Where the manual that is shipped with the package explains a cause. */
export function manualLink(pattern: Pattern): string {
  const path = relative(process.cwd(), PAGE);
  return `${path.startsWith('..') ? PAGE : path}#${pattern}`;
}
