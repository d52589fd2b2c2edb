// Prints how often kafkajs retries in an app and in the test, where the one that is named loads it first.
const [packagePath, first] = process.argv.slice(2);
const { startKafka } = require(packagePath);

const retrier = () => require('kafkajs/src/retry')({ initialRetryTime: 1, multiplier: 1 });
const countRetries = () => retrier()(() => Promise.reject(new Error('down'))).catch((error) => error.retryCount);

async function main() {
  if (first === 'test') require('kafkajs');
  const kafka = await startKafka();
  const app = await kafka.run(async () => [await countRetries(), process.env.NODE_ENV]).result();
  const test = await countRetries();
  await kafka.stop();
  console.log(JSON.stringify({ app, test }));
}

main();
