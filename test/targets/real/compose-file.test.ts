import { expect, test } from 'vitest';
import { composeFile } from './support/compose-file.js';

test('docker-compose.yml has the settings of the other real targets (else run `npm run generate:compose`)', async () => {
  await expect(composeFile()).toMatchFileSnapshot('../../../docker-compose.yml');
});
