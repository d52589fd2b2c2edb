const BY_DURATION = /^by_duration:(.*)$/;
const ISO_DURATION = /^P(?!$)(?:(\d+)D)?(?:T(?!$)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:[.,]\d{0,9})?)S)?)?$/i;
const UNITS_MS = [86_400_000, 3_600_000, 60_000, 1000];

/** Reads `share.auto.offset.reset`. A number is how many milliseconds to go back, and `undefined` is a bad value. */
export function parseOffsetReset(text: string): 'earliest' | 'latest' | number | undefined {
  if (text === 'earliest' || text === 'latest') return text;
  const amounts = ISO_DURATION.exec(BY_DURATION.exec(text)?.[1] ?? '');
  if (!amounts) return undefined;
  return UNITS_MS.reduce((sum, unitMs, index) => sum + unitMs * Number(amounts[index + 1]?.replace(',', '.') ?? 0), 0);
}
