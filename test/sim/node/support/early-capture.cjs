// Takes Node's own `exit` before the package loads, and prints the code of an app that calls it.
const { exit } = process;
const { startKafka } = require(process.argv[2]);

async function main() {
  const kafka = await startKafka();
  const code = await kafka.run(() => exit(3)).exited();
  await kafka.stop();
  console.log(JSON.stringify({ code }));
}

main();
