import config from '../../vitest.config.mjs';

// The project `specs` by itself, since the plugins and set-up files that a script adds do not reach a nested project.
const specs = config.test.projects.find(({ test }) => test.name === 'specs');

// What they plant or record must start afresh in each file.
export default { ...specs, test: { ...specs.test, isolate: true, pool: 'forks' } };
