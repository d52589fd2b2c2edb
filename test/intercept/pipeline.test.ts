import { describe, expect, test, vi } from 'vitest';
import { crash, disconnect, fail, Hold } from '../../src/intercept/effects.js';
import { Pipeline } from '../../src/intercept/pipeline.js';
import { Scheduler } from '../../src/sim/events/scheduler.js';

/** An operation of a made-up protocol, in which a failure with a scope still has the rest applied. */
function operation(name, overrides) {
  return {
    name,
    sender: { process: 'app' },
    owner: { presence: 'simulated' },
    isObservable: () => true,
    survivesCrash: ({ process }) => process !== 'app',
    fail({ error, scope }, { channel }) {
      if (scope) channel.forward(operation(`rest of ${name}`), (answer) => channel.respond(`${answer}, ${error}`));
      else channel.respond(error);
    },
    ...overrides,
  };
}

function setUp(...interceptors) {
  const clock = new Scheduler(0);
  clock.afterRoundTrip = (fire) => clock.after(1, fire);
  const log = [];
  const pipeline = new Pipeline(clock);
  pipeline.prepend(...interceptors.map((make) => make(log)));
  const send = (name, overrides, heard) =>
    pipeline.run(operation(name, overrides), {
      forward(forwarded, applied) {
        log.push(`applied ${forwarded.name}`);
        applied('ok');
      },
      respond(answer) {
        log.push(`responded ${answer}`);
        if (heard) clock.afterRoundTrip(heard);
      },
      disconnect: (reason) => log.push(`disconnected ${name}: ${reason}`),
    });
  const advance = (ms) => {
    const until = clock.now() + ms;
    clock.flush();
    while (clock.fireNext(until));
    clock.advanceTo(until);
  };
  return { clock, log, pipeline, send, advance };
}

const observer = (who, overrides) => (log) => {
  const note = (at) => {
    log.push(`${who} ${at.phase} ${at.operation.name}`);
    at.proceed();
  };
  return { before: note, after: note, ...overrides };
};

describe('the pipeline', () => {
  test('takes a request through its interceptors in order, and the answer back, at once', () => {
    const { log, pipeline, send } = setUp(observer('inner'));
    pipeline.prepend(observer('outer')(log));
    send('put');
    expect(log).toEqual([
      'outer before put',
      'inner before put',
      'applied put',
      'inner after put',
      'outer after put',
      'responded ok',
    ]);
  });

  test('shows an interceptor no phase of an operation that it does not accept', () => {
    const { log, send } = setUp(observer('picky', { accepts: ({ name }) => name !== 'get' }));
    send('get');
    expect(log).toEqual(['applied get', 'responded ok']);
  });

  test("shows an interceptor's own answer only to those in front of it", () => {
    const failing = observer('failing', { before: (at) => fail(at, { error: 'BUSY' }) });
    const { log, send } = setUp(observer('outer'), failing, observer('inner'));
    send('put');
    expect(log).toEqual(['outer before put', 'outer after put', 'responded BUSY']);
  });

  test.for([
    [false, ['inner before rest of put', 'applied rest of put', 'inner after rest of put', 'responded ok, BUSY']],
    [true, ['applied rest of put', 'responded ok, BUSY']],
  ])('sends on the rest of a failed request, with bypassesOthers %s', ([bypassesOthers, expected]) => {
    const failing = observer('failing', { bypassesOthers, before: (at) => fail(at, { error: 'BUSY', scope: {} }) });
    const { log, send } = setUp(failing, observer('inner'));
    send('put');
    expect(log).toEqual(expected);
  });

  test('loses only the answer when it disconnects after', () => {
    const { log, send } = setUp(() => ({ after: (at) => disconnect(at, 'lost') }));
    send('put');
    expect(log).toEqual(['applied put', 'disconnected put: lost']);
  });
});

describe('the phase answered', () => {
  const onAnswerToPut = (handle) => (log) => ({
    answered: ({ name }) =>
      name !== 'put'
        ? undefined
        : (at) => {
            log.push(`${at.phase} ${at.operation.name} ${at.answer}`);
            handle(at);
          },
  });
  const noting = onAnswerToPut((at) => at.proceed());

  test('comes once the sender has heard', () => {
    const { log, send, advance } = setUp(noting);
    send('put', {}, () => log.push('heard'));
    advance(100);
    expect(log).toEqual(['applied put', 'responded ok', 'heard', 'answered put ok']);
  });

  test("comes once, before the sender's next operation, but not before a routine one or another's", () => {
    const { log, send, advance } = setUp(noting);
    send('put', {}, () => {
      send('ping', { isRoutine: true });
      send('other', { sender: { process: 'other' } });
      send('next');
    });
    advance(100);
    expect(log.filter((line) => !line.startsWith('responded'))).toEqual([
      'applied put',
      'applied ping',
      'applied other',
      'answered put ok',
      'applied next',
    ]);
  });

  test('can keep the next operation from its server', () => {
    const { log, send, advance } = setUp(onAnswerToPut((at) => disconnect(at, 'crashed')));
    send('put', {}, () => send('next'));
    advance(100);
    expect(log).toEqual(['applied put', 'responded ok', 'answered put ok', 'disconnected next: crashed']);
  });

  test('gives a sender in real time 20 ms', () => {
    const { log, send, advance } = setUp(noting);
    send('put', { owner: { presence: 'connected' } });
    advance(19);
    expect(log.at(-1)).toBe('responded ok');
    advance(1);
    expect(log.at(-1)).toBe('answered put ok');
  });

  test('sets no timer unless it is asked for', () => {
    const { clock, send } = setUp(noting);
    send('get');
    clock.flush();
    expect(clock.fireNext(1000)).toBe(false);
  });
});

describe('a hold', () => {
  function held() {
    let hold;
    const rig = setUp(() => ({ before: (at) => (hold = new Hold(at)) }));
    rig.send('put');
    return { ...rig, hold };
  }

  test('blocks until it is released, and lets the operation go on once', () => {
    const { log, hold } = held();
    expect([log, hold.isBlocking]).toEqual([[], true]);
    hold.release();
    hold.release();
    expect([log, hold.isBlocking]).toEqual([['applied put', 'responded ok'], false]);
  });

  test('with a time is a delay, which blocks no wait', () => {
    const { clock, log, hold, advance } = held();
    hold.releaseAfter(clock, 50);
    advance(49);
    expect([log, hold.isBlocking]).toEqual([[], false]);
    advance(1);
    expect(log).toEqual(['applied put', 'responded ok']);
  });

  test('can end early in a failure', () => {
    const { clock, log, hold, advance } = held();
    hold.releaseAfter(clock, 50);
    hold.release({ error: 'BUSY' });
    advance(100);
    expect(log).toEqual(['responded BUSY']);
  });
});

describe('a crash', () => {
  test.for([
    ['app', undefined, [], ['disconnected put: a crash at put']],
    ['other', undefined, [], ['applied put', 'responded ok']],
    ['app', 'killed', ['disconnected put: killed'], []],
  ])('of %s, with the reason %s', async ([process, cutReason, atOnce, onceGone]) => {
    const gone = Promise.resolve();
    const host = { kill: vi.fn(() => gone), act: (task) => task() };
    const { log, send } = setUp(() => ({ before: (at) => crash(host, at, { process }, cutReason) }));
    send('put');
    expect(host.kill.mock.calls).toEqual([[{ process }]]);
    expect(log.splice(0)).toEqual(atOnce);
    await gone;
    expect(log).toEqual(onceGone);
  });
});
