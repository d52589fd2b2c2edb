import { Random } from '../../src/base/random.js';
import { versionsIn } from './coverage.js';
import { THEMES } from './themes.js';

const STEPS = 70;
const SLIP_RATES = [0.02, 0.06, 0.12];
const ACTORS = ['x', 'x', 'y', 'y', 'z'];

/**
 * Sequence `number` of a seed. A step holds no ids, only a move and the seed of its choices, so it still makes sense when
 * steps before it are taken away. The first sequence of each theme is a tour of every version of every move.
 */
export function planSequence(seed, number, advertised, themes = THEMES) {
  const random = new Random(`${seed}/${number}`);
  const theme = themes[number % themes.length];
  const slipRate = random.pick(SLIP_RATES);
  const steps = [];

  function add(move, actor, options) {
    if (!advertised.has(move.api)) return;
    const versions = versionsOf(move, advertised);
    const version = random.next() < 0.3 ? versions.at(-1) : random.pick(versions);
    const index = steps.length;
    steps.push({ index, move, actor, version, slipRate, seed: `${seed}/${number}/${index}`, ...options });
  }

  for (const move of theme.opening) add(move, 'x', { slipRate: 0 });
  const phrases = theme.phrases.flatMap(([weight, ...moves]) => Array(weight).fill(moves));
  if (number < themes.length) {
    for (const move of new Set(phrases.flat())) {
      for (const version of versionsOf(move, advertised)) add(move, random.pick(ACTORS), { version });
    }
  } else {
    while (steps.length < STEPS) {
      const actor = random.pick(ACTORS);
      for (const move of random.pick(phrases)) add(move, actor);
    }
  }
  return { seed, number, theme: theme.name, steps };
}

function versionsOf({ api, from = 0, upTo = Number.POSITIVE_INFINITY }, advertised) {
  return versionsIn(advertised.get(api) ?? [0, -1]).filter((version) => version >= from && version <= upTo);
}
