// Prints the path of the Bun that was installed with this package. Node runs it.
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const { optionalDependencies } = require("../package.json");

// Some package managers install the builds for both glibc and musl, so each is tried.
for (const name of Object.keys(optionalDependencies).filter((name) => name.startsWith("@oven/"))) {
  const path = require.resolve.paths(name).map((folder) => `${folder}/${name}/bin/bun`)
    .find((candidate) => spawnSync(candidate, ["--version"], { stdio: "ignore" }).status === 0);
  if (path) {
    console.log(path);
    process.exit(0);
  }
}
console.error("sharpclaw: no Bun that runs here came with the package. Install it again with --include=optional.");
process.exit(1);
