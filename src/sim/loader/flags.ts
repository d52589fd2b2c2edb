/** Of Node's own flags, those that decide what it can load, and that take a value. */
export const LOADER_FLAG = /^(-r|--require|--import|--(experimental-)?loader|--conditions|-C)$/;
const SELF_CONTAINED_FLAG =
  /^(--require|--import|--loader|--conditions)=|^--(experimental-(?!test)|enable-source-maps)/;

/** For another Node that is to load what this one can. Other flags, such as --test, would change what it is. */
export function loaderFlags(): string[] {
  const { execArgv: flags } = process;
  return flags.flatMap((flag, index) => {
    if (LOADER_FLAG.test(flag)) return [flag, String(flags[index + 1])];
    return SELF_CONTAINED_FLAG.test(flag) ? [flag] : [];
  });
}
