// Runs a command, and writes its times and peak memory to a file: stopwatch.ts FILE COMMAND...
// Linux starts a child's peak at its parent's, so the parent has to be a process as small as this one.
const [file, ...command] = process.argv.slice(2);
const now = () => performance.timeOrigin + performance.now();

const startedAt = now();
const { exitCode, resourceUsage } = Bun.spawnSync(command, { stdio: ["inherit", "inherit", "inherit"] });
const ms = now() - startedAt;
await Bun.write(file, JSON.stringify({ startedAt, ms, mib: resourceUsage.maxRSS / 2 ** 20 }));
process.exit(exitCode ?? 1);
