// Namespaces in which only loopback can be reached, and which no process outlives.
const UNSHARE = [
  "unshare",
  ...process.getuid() === 0 ? [] : ["--map-root-user"],
  ...["--net", "--pid", "--kill-child", "--mount-proc"],
  // The shell stays as the first process, to reap the orphans.
  ...["sh", "-c", 'ip link set lo up && "$@"; exit', "sh"],
];

export const isIsolated = process.env.BENCH_ISOLATED === "1";

/** Runs this script again inside them, and exits as it does. It returns only where the system allows none. */
export function restartIsolated() {
  if (!Bun.which("unshare") || !Bun.spawnSync([...UNSHARE, "true"]).success) return;
  const env = { PATH: process.env.PATH, BENCH_ISOLATED: "1" };
  const { exitCode } = Bun.spawnSync([...UNSHARE, ...process.argv], { env, stdio: ["ignore", "inherit", "inherit"] });
  process.exit(exitCode ?? 1);
}
