/** Tells whether a protocol is in each of the members' offers, which it looks through only once. */
export function commonTo(offers: readonly (readonly { readonly name: string }[])[]): (name: string) => boolean {
  const counts = new Map<string, number>();
  for (const offer of offers) {
    for (const name of new Set(offer.map(({ name }) => name))) counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return (name) => (counts.get(name) ?? 0) === offers.length;
}
