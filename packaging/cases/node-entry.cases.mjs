import { test } from 'node:test';
import { expect } from 'kafka-double/node-test';
import declareCases from './entry-files.cjs';

declareCases({ test, expect });
