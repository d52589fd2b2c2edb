// Required by every Node under a child. src/sim/children/node-line.ts is at the other end of the line.
const { isMainThread } = require('node:worker_threads');

const { KAFKA_DOUBLE_NODE: setting, KAFKA_DOUBLE_CODE_CACHE: cache, NODE_V8_COVERAGE: coverage } = process.env;

// Coverage counts by offsets in the source.
if (cache && isMainThread && !coverage) require('./node-cache.cjs')(cache);

if (setting && isMainThread) {
  const { job, path, port, secret, now } = JSON.parse(setting);
  const connect = (onMessage = () => {}) => {
    const socket = require('node:net').connect(path ?? { host: '127.0.0.1', port, noDelay: true });
    const send = (message) => socket.write(`${JSON.stringify(message)}\n`);
    socket.on('error', () => {}).unref();
    require('node:readline')
      .createInterface({ input: socket })
      .on('error', () => {})
      .on('line', (text) => onMessage(JSON.parse(text)));
    send(secret);
    return send;
  };
  // What it starts cannot share this clock.
  if (job === 'clock') delete process.env.KAFKA_DOUBLE_NODE;
  require(`./node-${job}.cjs`)(connect, now);
}
