import { type PatchSet, shielded } from './patch-set.js';
import { processContext } from './process-context.js';
import { beneathFakes } from './test-doubles.js';
import { type Behaviour, dispatcher, type Original, StandIn, wrapMethods } from './wrappers.js';

/** Fake timers replace the global, but their dates still name the real constructor. */
function nativeDate(): DateConstructor {
  return Reflect.get(new Date(0), 'constructor') as DateConstructor;
}

function processDate(Native: DateConstructor): DateConstructor {
  const ProcessDate: DateConstructor = new Proxy(Native, {
    construct(_target, args, newTarget) {
      const process = args.length === 0 ? processContext() : undefined;
      const given = process ? [process.now()] : args;
      if (newTarget !== ProcessDate) return Reflect.construct(Native, given, newTarget);
      const date = Reflect.construct(Native, given);
      // Where fake timers came first, this is not the global yet, and the prototype does not name it.
      if (date.constructor === ProcessDate) return date;
      return Object.defineProperty(date, 'constructor', { value: ProcessDate, writable: true, configurable: true });
    },
    apply: () => new ProcessDate().toString(),
  });
  return ProcessDate;
}

/** Given no date, a formatter reads the system's clock by itself. */
function patchFormatters(intl: typeof Intl): StandIn[] {
  const { prototype } = intl.DateTimeFormat;
  const orNow: Behaviour = (process, [date], original, self) =>
    original.call(self, date === undefined ? process.now() : date);
  const bindFormat = Object.getOwnPropertyDescriptor(prototype, 'format')?.get;
  const formats = new WeakMap<Original, Original>();
  Object.defineProperty(prototype, 'format', {
    get() {
      const bound: Original = bindFormat?.call(this);
      if (!formats.has(bound)) {
        formats.set(
          bound,
          dispatcher(orNow, () => bound),
        );
      }
      return formats.get(bound);
    },
  });
  return wrapMethods(prototype, { formatToParts: orNow });
}

/** There is one `Date` for processes and the test, so that their dates are of one kind. Only "now" differs. */
export function patchDates(): PatchSet {
  const Native = nativeDate();
  const now = wrapMethods(Native, { now: (process) => process.now() });
  const date = StandIn.for(globalThis, 'Date', () => processDate(Native));
  const dateAndConstructor = {
    install: () => date.install() && Reflect.set(Native.prototype, 'constructor', date.value),
  };
  const intl = beneathFakes(Intl, 'Intl');
  return {
    standIns: [...now, dateAndConstructor, ...patchFormatters(intl)],
    watched: [date, ...now].map(shielded),
    watchedWithOthers: [shielded({ owner: globalThis, key: 'Intl', value: intl })],
  };
}
