// Preloaded into every server under test, so that each reports its own CPU time and memory in the same way.
process.on('message', () => {
  const { user, system } = process.cpuUsage();
  process.send({ cpu: user + system, megabytes: process.memoryUsage.rss() / 2 ** 20 });
});
