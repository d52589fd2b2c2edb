import { join } from 'node:path';
import { OWN_DIRECTORY } from '../node/call-sites.js';

/** What runs inside children. The package ships it as source. */
export const PRELOADS = join(OWN_DIRECTORY, '..', 'preload');
