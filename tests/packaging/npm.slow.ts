// These install from npm's registry, so `npm test` leaves them out. Run them with: npm run test:packaging
import { expect, test } from "bun:test";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../packaging/compile.ts";
import manifest from "../../package.json" with { type: "json" };
import { makePlace } from "../support/place.ts";
import { expectMainJob, run } from "./main-job.ts";

const HOST = `import { createRuntime, type Session } from "sharpclaw";

const runtime = createRuntime({ permissionMode: "workspaceWrite" });
const session: Session = await runtime.open({ cwd: process.env.WORKSPACE });
console.log((await session.prompt(process.argv[2] ?? "")).answer);
await runtime.close();

// @ts-expect-error The types are real.
export const wrong = () => createRuntime({ permissionMode: "anything" });
`;

/** npm keeps the user's own environment, for the registry and the cache, but not this checkout's programs. */
async function npm(place, cwd, ...args) {
  const PATH = process.env.PATH.split(":").filter((folder) => !folder.startsWith(ROOT)).join(":");
  const result = await run(place, ["npm", ...args], { cwd, env: { ...process.env, PATH } });
  expect(result.code, result.stderr).toBe(0);
  return result.stdout;
}

const SOURCES = {
  "npm pack": async (place) => {
    await npm(place, ROOT, "pack", "--pack-destination", place.root);
    return ["--ignore-scripts", join(place.root, `sharpclaw-${manifest.version}.tgz`)];
  },
  // This is the last commit, not the working tree.
  "a git URL": () => ["--install-links", `git+file://${ROOT}`],
};

/** Bun and ripgrep are kept off the PATH. */
const pathOf = (place) => {
  place.write("~/absent/bun", "#!/bin/sh\nexit 127\n", 0o755);
  place.write("~/absent/rg", "#!/bin/sh\nexit 127\n", 0o755);
  return { PATH: `${place.at("~/absent")}:${place.env.PATH}` };
};

for (const [name, sourceOf] of Object.entries(SOURCES)) {
  test(`a global install from ${name} gives the command`, async () => {
    const place = makePlace();
    const prefix = join(place.root, "a prefix");
    await npm(place, place.root, "install", "--global", "--prefix", prefix, ...await sourceOf(place));
    const command = join(prefix, "bin/sharpclaw");
    const firstRuns = await Promise.all(
      [1, 2, 3].map(() => run(place, [command, "--version"], { env: pathOf(place) })),
    );
    expect(firstRuns).toEqual(Array(3).fill({ code: 0, stdout: `${manifest.version}\n`, stderr: "" }));
    await expectMainJob(place, [command, "-p"], pathOf(place));
    expect((await run(place, [command, "update"])).stderr).toContain("package manager");
  });

  test(`a project that installs from ${name} gets the SDK, its types and the command`, async () => {
    const place = makePlace();
    const host = join(place.root, "host");
    mkdirSync(host);
    await Bun.write(join(host, "package.json"), '{ "type": "module" }');
    await Bun.write(join(host, "host.ts"), HOST);
    await npm(place, host, "install", ...await sourceOf(place));
    await npm(place, host, "install", `typescript@${manifest.devDependencies.typescript}`);
    for (const module of ["nodenext", "preserve"]) {
      const flags = ["--noEmit", "--strict", "--module", module, "--target", "es2022"];
      expect(await run(place, ["node_modules/.bin/tsc", ...flags, "host.ts"], { cwd: host })).toMatchObject({
        stdout: "",
        code: 0,
      });
    }
    const env = { ...pathOf(place), WORKSPACE: place.cwd };
    const bun = (await run(place, ["node", join(host, "node_modules/sharpclaw/packaging/find-bun.js")])).stdout.trim();
    await expectMainJob(place, [bun, `--cwd=${host}`, "host.ts"], env);
    await expectMainJob(place, [join(host, "node_modules/.bin/sharpclaw"), "-p"], env);
  });
}
