import { pointKey } from '../schedule.js';
import type { Names } from './names.js';
import type { SeenPoint } from './step.js';

type Points = readonly SeenPoint[];

/** Where two runs differ, in words. What threads do may come in any order, and in any batches. */
export function differenceBetween(first: Points, second: Points, names: Names): string | undefined {
  const all = [...first, ...second];
  const threaded = new Set(all.flatMap(({ process, carried }) => (carried ? process : [])));
  if (threaded.size === 0) return differenceInOrder(first, second);
  for (const name of new Set(all.map(({ process }) => process))) {
    const own = (points: Points) => points.filter(({ process }) => process === name && !threaded.has(name));
    const difference = differenceInOrder(own(first), own(second));
    if (difference) return difference;
  }
  const workIn = (points: Points) =>
    new Map(
      points
        .filter(({ process, step, phase }) => threaded.has(process) && step.type !== 'lookup' && phase !== 'answered')
        .flatMap((point) =>
          (point.carried?.length ? point.carried : [undefined]).map((item) => [pointKey(names.of(point, item)), point]),
        ),
    );
  const [one, other] = [workIn(first), workIn(second)];
  const [, lone] = [...one, ...other].find(([key]) => !one.has(key) || !other.has(key)) ?? [];
  return lone && `only one came to ${lone.step.label}${lone.step.records ? ` (${lone.step.records})` : ''}`;
}

function differenceInOrder(first: Points, second: Points): string | undefined {
  const [keys, otherKeys] = [first.map(pointKey), second.map(pointKey)];
  const differsAt = Array.from({ length: Math.max(keys.length, otherKeys.length) }).findIndex(
    (_, index) => keys[index] !== otherKeys[index],
  );
  if (differsAt < 0) return undefined;
  const [one, other] = [first, second].map((points) => points[differsAt]?.step.label ?? 'its end');
  return `one came to ${one} where the other came to ${other}`;
}
