/** Loads a library on first use, since most tests never need it. */
export function lazily<T>(load: () => T): () => T {
  let loaded: T | undefined;
  return () => {
    if (loaded === undefined) loaded = load();
    return loaded;
  };
}
