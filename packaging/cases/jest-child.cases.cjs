const { withKafka } = require('kafka-double');

test(
  'crashes an entry file with a native client',
  withKafka(
    async (kafka) => {
      kafka.onResponse('Produce').crash();
      await kafka.run(require.resolve('./native-app.cjs')).exited();
      const [{ value }] = await kafka.topic('invoices').records();
      expect(Number(value)).not.toBe(process.pid);
    },
    { topics: { invoices: {} } },
  ),
);
