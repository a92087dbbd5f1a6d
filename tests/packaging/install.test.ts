import { expect, test } from "bun:test";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { compile, ROOT } from "../../packaging/compile.ts";
import { notices } from "../../packaging/notices.ts";
import { TARGETS, writeArchive, writeIndex } from "../../packaging/release.ts";
import { VERSION } from "../../src/platform/version.ts";
import { BINARY, makePlace, onTestEnd } from "../support/place.ts";
import { expectMainJob, run } from "./main-job.ts";

const INSTALLED = "~/.local/bin/sharpclaw";
const OLD = "#!/bin/sh\necho 0.0.1\n";
const NEW = "#!/bin/sh\necho 9.0.0\n";

/** A release on loopback. `programOf` gives a target's program, and `spoil` may change any file as it is served. */
async function serveRelease(place, { programOf = () => NEW, version = "9.0.0", spoil = (_name, bytes) => bytes } = {}) {
  const folder = join(place.root, "release");
  const asked = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const name = new URL(request.url).pathname.slice(1);
      const file = Bun.file(join(folder, name));
      asked.push(name);
      const body = await file.exists() && spoil(name, await file.bytes());
      return body ? new Response(body) : new Response("Not found", { status: 404 });
    },
  });
  onTestEnd(() => server.stop(true));
  const url = server.url.origin;
  for (const target of TARGETS) {
    const program = await programOf(target, url);
    if (!program) continue;
    await Bun.write(join(place.root, "contents/sharpclaw"), program);
    await writeArchive(folder, target, join(place.root, "contents"), 1);
  }
  await writeIndex(folder, url, version);
  const install = (env?, args = "") => run(place, ["sh", "-c", `curl -fsSL ${url}/install.sh | sh ${args}`], { env });
  return { url, asked, folder, install };
}

function placeWith(program?) {
  const place = makePlace({}, { git: false });
  if (program) place.write(INSTALLED, program, 0o755);
  return place;
}

/** A PATH that holds only these programs. */
function pathOf(place, names) {
  const folder = join(place.root, "path");
  mkdirSync(folder);
  for (const name of names.split(" ")) if (Bun.which(name)) symlinkSync(Bun.which(name), join(folder, name));
  return folder;
}

const BASICS = "sh uname ldd sed tar gzip mkdir mktemp dirname chmod mv rm sha256sum shasum";

test("curl | sh installs a binary that does a task with no Node, Bun or ripgrep, and updates itself", async () => {
  const place = placeWith();
  const env = { PATH: pathOf(place, `${BASICS} curl bash bwrap`), SHELL: "/bin/zsh" };
  async function programOf(target, releaseUrl) {
    if (target !== `${process.platform}-${process.arch}`) return undefined;
    const text = await notices(await compile(join(place.root, "built"), { releaseUrl }));
    for (const part of ["## commander ", "## preact ", "## @vscode/ripgrep-", "JavaScriptCore"]) {
      expect(text).toContain(part);
    }
    return Bun.file(join(place.root, "built"));
  }
  const release = await serveRelease(place, { programOf, version: VERSION });

  const { code, stdout } = await release.install(env);
  expect(code).toBe(0);
  expect(stdout).toContain(`add it to ~/.zshrc:\n\n  export PATH='${place.home}/.local/bin':"$PATH"`);
  await expectMainJob(place, [place.at(INSTALLED), "-p"], env);
  expect(release.asked).not.toContain("VERSION");

  const update = (...flags) => run(place, [place.at(INSTALLED), "update", ...flags], { env });
  expect((await update()).stdout).toContain("is up to date");
  await Bun.write(join(place.root, "contents/sharpclaw"), NEW);
  await writeArchive(release.folder, `${process.platform}-${process.arch}`, join(place.root, "contents"));
  await writeIndex(release.folder, release.url, "9.0.0");
  expect(JSON.parse((await update("--check", "--json")).stdout)).toMatchObject({ latest: "9.0.0", updated: false });
  expect((await update()).stdout).toContain(`from ${VERSION} to 9.0.0`);
  expect(place.read(INSTALLED)).toBe(NEW);
}, 90_000);

const inArchive = (change) => ({ spoil: (name, bytes) => name.endsWith(".gz") ? change(bytes) : bytes });
const inSums = (text) => ({ spoil: (name, bytes) => name === "SHA256SUMS" ? text : bytes });

test.each([
  ["a corrupted archive", inArchive((bytes) => bytes.with(40, bytes[40] ^ 1)), "does not match its checksum"],
  ["an archive cut short", inArchive((bytes) => bytes.subarray(0, 60)), "does not match its checksum"],
  ["a missing archive", inArchive(() => undefined), "could not be downloaded"],
  ["a login page for checksums", inSums("<html>Sign in</html>"), "does not list"],
  ["a binary that dies", { programOf: () => "#!/bin/sh\nexit 132\n" }, "does not run here (exit code 132)"],
  ["a binary that says nothing", { programOf: () => "#!/bin/sh\n" }, "does not run here"],
])("%s leaves the old binary, and nothing else", async (_name, fault, message) => {
  const place = placeWith(OLD);
  const { code, stderr } = await (await serveRelease(place, fault)).install();
  expect(stderr).toContain(message);
  expect(code).toBe(1);
  expect(place.read(INSTALLED)).toBe(OLD);
  expect(readdirSync(place.at("~/.local/bin"))).toEqual(["sharpclaw"]);
});

test("an installer that is cut short anywhere does nothing", async () => {
  const place = placeWith();
  const release = await serveRelease(place);
  const script = readFileSync(join(release.folder, "install.sh"), "utf8").trimEnd();
  const lineEnds = [...script.matchAll(/\n/g)].map(({ index }) => index);
  for (const end of [...lineEnds, script.length - 1]) await run(place, ["sh"], { stdin: script.slice(0, end) });
  expect([release.asked, place.exists("~/.local")]).toEqual([[], false]);
  await run(place, ["sh"], { stdin: script });
  expect(place.read(INSTALLED)).toBe(NEW);
});

test.each([
  ["Linux", "x86_64", "GNU libc", "linux-x64"],
  ["Linux", "aarch64", "GNU libc", "linux-arm64"],
  ["Linux", "x86_64", "musl libc", "linux-x64-musl"],
  ["Linux", "aarch64", "musl libc", "linux-arm64-musl"],
  ["Darwin", "arm64", "0", "darwin-arm64"],
  ["Darwin", "x86_64", "0", "darwin-x64"],
  ["Darwin", "x86_64", "1", "darwin-arm64"],
  ["Linux", "armv7l", "GNU libc", "none for armv7l"],
  ["MINGW64_NT", "x86_64", "", "inside WSL"],
])("%s on %s (%s) gets: %s", async (system, cpu, detail, expected) => {
  const place = placeWith();
  place.write("fakes/uname", `#!/bin/sh\nif [ "$1" = -s ]; then echo ${system}; else echo ${cpu}; fi\n`, 0o755);
  place.write("fakes/ldd", `#!/bin/sh\necho ${detail} >&2; exit 1\n`, 0o755);
  place.write("fakes/sysctl", `#!/bin/sh\necho ${detail}\n`, 0o755);
  const release = await serveRelease(place, { programOf: (target) => `#!/bin/sh\necho 9.0.0+${target}\n` });
  const { stdout, stderr } = await release.install({ PATH: `${place.at("fakes")}:${place.env.PATH}` });
  expect(stdout + stderr).toContain(TARGETS.includes(expected) ? `9.0.0+${expected} as` : expected);
});

test("the advice on PATH works for any folder, and names a copy that would win", async () => {
  const place = placeWith(OLD);
  const release = await serveRelease(place);
  const folder = place.at("it's $a bin");
  const { stdout } = await release.install({ SHARPCLAW_INSTALL_DIR: "it's $a bin/" });
  expect((await run(place, ["sh", "-c", `${stdout.trim().split("\n").at(-1)}; sharpclaw`])).stdout).toBe("9.0.0\n");
  const again = (first) =>
    release.install({ PATH: `${first}:${folder}:${place.env.PATH}`, to: folder }, '-s -- --dir "$to"');
  expect((await again("/nowhere")).stdout).toContain("Start it with: sharpclaw");
  expect((await again(place.at("~/.local/bin"))).stdout).toContain(`${place.at(INSTALLED)} comes earlier`);
});

test.if(Boolean(Bun.which("wget")))("wget stands in for curl", async () => {
  const place = placeWith();
  const env = { PATH: pathOf(place, `${BASICS} wget`), SHARPCLAW_RELEASE_URL: `${(await serveRelease(place)).url}/` };
  await run(place, ["sh", join(ROOT, "install.sh")], { env });
  expect(place.read(INSTALLED)).toBe(NEW);
});

test("with no address, the installer builds only the clone that it lies in", async () => {
  const place = placeWith();
  place.write("packaging/compile.ts", "");
  place.write("fakes/npm", `#!/bin/sh\nmkdir dist && printf '${NEW}' >dist/sharpclaw\n`, 0o755);
  const env = { PATH: `${place.at("fakes")}:${place.env.PATH}` };
  const piped = await run(place, ["sh"], { env, stdin: readFileSync(join(ROOT, "install.sh")) });
  expect(piped.stderr).toContain("knows no release");
  copyFileSync(join(ROOT, "install.sh"), place.at("install.sh"));
  await run(place, ["sh", place.at("install.sh")], { env, cwd: place.home });
  expect(place.read(INSTALLED)).toBe(NEW);
});

test("an update that cannot be done says why, and changes nothing", async () => {
  const place = placeWith();
  const program = place.at("renamed");
  copyFileSync(BINARY, program);
  const release = await serveRelease(place, { version: "0.0.1", ...inArchive((bytes) => bytes.subarray(1)) });
  const update = (url, ...flags) => run(place, [program, "update", ...flags], { env: { SHARPCLAW_RELEASE_URL: url } });
  const failure = (code, text) => ({ code, stderr: expect.stringContaining(text) });

  expect(await update("")).toMatchObject(failure(2, "knows no release"));
  expect(await update("releases")).toMatchObject(failure(2, "must start with"));
  expect(await update(`${release.url}/wrong`)).toMatchObject(failure(1, "answered 404"));
  expect((await update(release.url)).stdout).toContain("is up to date");
  expect(await update(`file://${release.folder}`, "--check")).toMatchObject({ code: 0 });
  expect(await update(release.url, "--force")).toMatchObject(failure(1, "does not match its checksum"));
  expect((await run(place, [program, "--version"])).stdout).toBe(`${VERSION}\n`);
  rmSync(program);
  expect(readdirSync(place.cwd)).toEqual([]);
});

test("Bun, running the source, is never replaced", async () => {
  const place = placeWith();
  const env = { SHARPCLAW_RELEASE_URL: (await serveRelease(place)).url };
  const { stderr } = await run(place, [process.execPath, join(ROOT, "src/main.ts"), "update", "--check"], { env });
  expect(stderr).toContain("Update it with the package manager");
});

test("Node is told that the SDK needs Bun, whichever names it imports", async () => {
  const names = Object.keys(await import("../../src/index.ts"));
  const source = `import { ${names} } from "sharpclaw";`;
  const { stderr } = await run(placeWith(), ["node", "--input-type=module", "-e", source], { cwd: ROOT });
  expect(stderr).toContain("Error: The sharpclaw SDK runs on Bun");
});
