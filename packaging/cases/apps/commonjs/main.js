module.exports = new Promise((resolve) => {
  const report = () => ({
    isMain: require.main === module,
    count: require('./count')(),
    isOfThisRealm: require('./list.json').constructor === Array && [].constructor === Array,
  });
  setTimeout(() => resolve(report()), 60_000);
});
