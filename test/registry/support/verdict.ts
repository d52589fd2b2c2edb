import { restApi } from './rest.js';

/** What becomes of the last of `schemas`, when each is registered in turn under BACKWARD. */
export function verdict(schemaType, schemas, { normalize = false, referenced = {} } = {}) {
  const { register, submit } = restApi();
  const references = Object.entries(referenced).map(([name, schema], index) => {
    register(`r${index}`, schema, { schemaType });
    return { name, subject: `r${index}`, version: 1 };
  });
  const answers = schemas.map((schema) =>
    submit(`/subjects/a/versions?normalize=${normalize}`, schema, { schemaType, references }),
  );
  const last = answers.at(-1);
  if (answers.includes(42201)) return 'invalid';
  if (typeof last === 'number') return last === 40901 ? 'incompatible' : last;
  return schemas.length === 1 ? 'valid' : last.version === 1 ? 'same' : 'compatible';
}
