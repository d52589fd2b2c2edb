/** Starts `work` on every item, and gives `done` the results in the items' order once the last is in. */
export function gather<Item, Result>(
  items: readonly Item[],
  work: (item: Item, finish: (result: Result) => void) => void,
  done: (results: Result[]) => void,
): void {
  const results: Result[] = [];
  let remaining = items.length;
  if (remaining === 0) done(results);
  items.forEach((item, index) => {
    work(item, (result) => {
      results[index] = result;
      if (--remaining === 0) done(results);
    });
  });
}
