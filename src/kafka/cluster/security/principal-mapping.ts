const PART = String.raw`((?:\\.|[^\\/])*)`;
/** One entry of the list. Kafka skips an entry that is neither `DEFAULT` nor a rule. */
const ENTRY = new RegExp(String.raw`\s*(?:(DEFAULT)|RULE:${PART}/${PART}/([LU]?).*?|.*?)\s*(?:,|$)`, 'g');

type Rule = (distinguishedName: string) => string | undefined;

/** Reads `ssl.principal.mapping.rules`. The first rule that matches names the user. Throws `SyntaxError`. */
export function principalMapping(text: string): Rule {
  const rules = [...text.trim().matchAll(ENTRY)].flatMap(([, isDefault, pattern, replacement = '', casing]): Rule[] => {
    if (isDefault) return [(name) => name];
    return pattern === undefined ? [] : [rewriting(pattern, replacement, casing)];
  });
  return (name) => rules.map((rule) => rule(name)).find((user) => user !== undefined);
}

function rewriting(javaPattern: string, replacement: string, casing: string | undefined): Rule {
  const pattern = javaPattern.replace(/^(\^?)\(\?i\)/, '$1');
  const flags = pattern === javaPattern ? '' : 'i';
  const whole = new RegExp(`^(?:${pattern})$`, flags);
  const everywhere = new RegExp(pattern, `g${flags}`);
  // Java escapes with a backslash, and spells the whole match and named groups differently.
  const template = replacement.replace(/\\(.)|\$0|\$\{(\w+)\}/g, (_, escaped?: string, group?: string) => {
    if (escaped !== undefined) return escaped === '$' ? '$$' : escaped;
    return group === undefined ? '$&' : `$<${group}>`;
  });
  return (name) => {
    if (!whole.test(name)) return undefined;
    const user = name.replace(everywhere, template);
    if (casing === 'L') return user.toLowerCase();
    return casing === 'U' ? user.toUpperCase() : user;
  };
}
