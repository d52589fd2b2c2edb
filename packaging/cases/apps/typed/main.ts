import { basename } from 'node:path';
import { type Count, count } from './count.ts';

interface Report {
  counts: Count[];
  stack?: string;
}

const lazy = await import('./count.ts');
export const report: Report = { counts: [count(), lazy.count()], stack: new Error(basename('a')).stack };
