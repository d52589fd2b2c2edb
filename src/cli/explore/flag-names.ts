const FLAG_OF_OPTION: Readonly<Record<string, string>> = { maxRuns: 'max-runs', topics: 'topic' };

/** The flag that sets an option of `explore()`. */
export function flagOf(option: string): string {
  return `--${FLAG_OF_OPTION[option] ?? option}`;
}
