import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

const { KAFKA_DOUBLE_CACHE, XDG_CACHE_HOME } = process.env;

/** The one that the package uses. */
export const cacheDirectory = resolve(
  KAFKA_DOUBLE_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'kafka-double'),
);
