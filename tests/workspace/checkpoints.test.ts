import { expect, test } from "bun:test";
import * as fc from "fast-check";
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, relative } from "node:path";
import { Checkpoint } from "../../src/workspace/checkpoints/checkpoint.ts";
import { limitsFrom } from "../../src/workspace/checkpoints/limits.ts";
import { merge } from "../../src/workspace/checkpoints/merge.ts";
import { enforceQuota } from "../../src/workspace/checkpoints/quota.ts";
import { diffOf, reverse } from "../../src/workspace/checkpoints/undo.ts";
import { vaultPath } from "../../src/workspace/checkpoints/vault.ts";
import { makePlace } from "../support/place.ts";

const { signal } = new AbortController();

function groundIn(place, settings?, root = place.cwd) {
  const terrain = { root, env: place.env, limits: limitsFrom(settings), excluded: [] };
  return { vault: vaultPath(place.at("~/vaults"), root), terrain };
}

async function turn(ground, change) {
  const checkpoint = new Checkpoint(ground.vault, ground.terrain, "session");
  const gaps = (await checkpoint.saveTree(signal)).gaps.map((gap) => relative(ground.terrain.root, gap));
  await change(checkpoint);
  return { id: checkpoint.id, gaps, ...await checkpoint.close() };
}

const takeBack = (ground, ...records) => reverse(ground, { records, session: "session", force: false, dryRun: false });

function picture(folder) {
  return Object.fromEntries(
    readdirSync(folder).map((name) => {
      const path = join(folder, name);
      const stats = lstatSync(path);
      const content = stats.isDirectory()
        ? picture(path)
        : stats.isFile()
        ? readFileSync(path, "hex")
        : readlinkSync(path);
      return [name, [stats.mode, content]];
    }),
  );
}

const paths = fc.array(fc.constantFrom("a", "b c", "é\n", "__proto__"), { minLength: 1, maxLength: 3 }).map((names) =>
  names.join("/")
);
const operations = fc.array(
  fc.record({
    kind: fc.constantFrom("write", "write", "remove", "folder", "link", "mode"),
    path: paths,
    bytes: fc.uint8Array({ maxLength: 3 }),
    mode: fc.constantFrom(0o700, 0o755, 0o750),
  }),
  { maxLength: 8 },
);

function perform(root, list) {
  for (const { kind, path, bytes, mode } of list) {
    const target = join(root, path);
    try {
      mkdirSync(dirname(target), { recursive: true });
      if (kind === "mode") chmodSync(target, mode);
      else rmSync(target, { recursive: true, force: true });
      if (kind === "write") writeFileSync(target, bytes);
      if (kind === "folder") mkdirSync(target);
      if (kind === "link") symlinkSync("a", target);
    } catch {
      // A file stood where the operation needed a folder.
    }
  }
}

test("any two turns are taken back and returned byte for byte, with types and modes", async () => {
  const place = makePlace({}, { git: false });
  const ground = groundIn(place);
  await fc.assert(
    fc.asyncProperty(operations, operations, operations, async (start, first, second) => {
      perform(place.cwd, start);
      const before = picture(place.cwd);
      const one = await turn(ground, () => perform(place.cwd, first));
      const two = await turn(ground, () => perform(place.cwd, second));
      const after = picture(place.cwd);
      const undone = await takeBack(
        ground,
        ...[two, one].filter(({ changes }) => changes.length > 0).map(({ id }) => id),
      );
      expect(picture(place.cwd)).toEqual(before);
      await takeBack(ground, undone.id);
      expect(picture(place.cwd)).toEqual(after);
    }),
    { numRuns: Number(process.env.RUNS ?? 40) },
  );
});

test("edits to different lines merge, and edits that touch do not", () => {
  const lines = Array.from({ length: 12 }, (_, n) => `line ${n} \xff\r\n`);
  const text = (list) => Buffer.from(list.join(""), "latin1");
  fc.assert(fc.property(fc.nat(11), fc.nat(11), (mine, yours) => {
    const merged = merge(text(lines), text(lines.with(mine, "mine\n")), text(lines.with(yours, "")));
    expect(merged).toEqual(Math.abs(mine - yours) <= 1 ? undefined : text(lines.with(mine, "mine\n").with(yours, "")));
  }));
});

test("small ignored files, force-added ones and nested repositories are covered; ignored folders are not", async () => {
  const files = {
    ".gitignore": "*.log\nout/\n",
    "small.log": "s",
    "big.log": "x".repeat(2 ** 21),
    "out/made": "m",
    "out/kept": "k",
    "inner/file": "i",
  };
  const place = makePlace(files);
  place.git("add", "-f", "out/kept");
  place.git("-C", "inner", "init", "-q");
  const { changes, lost, gaps } = await turn(
    groundIn(place),
    () => Object.keys(files).slice(1).forEach((path) => place.write(path, "new")),
  );
  expect(changes.map(({ path }) => path)).toEqual(["inner/file", "out/kept", "small.log"]);
  expect({ lost, gaps }).toEqual({ lost: ["big.log", "out/made"], gaps: [] });
});

test("a turn that rewrites .gitignore neither hides its changes nor claims what was ignored", async () => {
  const place = makePlace({ ".gitignore": "data/\n", "data/set": "precious", "src/a": "a" });
  const ground = groundIn(place);
  const { id } = await turn(ground, () => (place.write(".gitignore", "src/\n"), place.write("src/a", "changed")));
  await takeBack(ground, id);
  expect([place.read("data/set"), place.read("src/a")]).toEqual(["precious", "a"]);
});

test("a file written by a tool is covered inside an ignored folder and outside the workspace", async () => {
  const place = makePlace({ "node_modules/m/index.js": "old", "~/notes.txt": "old" });
  const ground = groundIn(place);
  const { id } = await turn(ground, async (checkpoint) => {
    for (const path of ["node_modules/m/index.js", "~/notes.txt", "~/new/deep/file"]) {
      await checkpoint.saveFile(place.at(path));
      place.write(path, "new");
    }
  });
  await takeBack(ground, id);
  expect([place.read("node_modules/m/index.js"), place.read("~/notes.txt"), place.exists("~/new")]).toEqual([
    "old",
    "old",
    false,
  ]);
});

test("a folder of data loses only its own coverage, and too many files are refused", async () => {
  const part = "x".repeat(400_000);
  const place = makePlace({ "data/1": part, "data/2": part, "src/big": part, "huge": part.repeat(3) }, { git: false });
  expect((await turn(groundIn(place, { maxFileMb: 1, maxWorkspaceMb: 1 }), () => {})).gaps.sort()).toEqual([
    "data",
    "huge",
  ]);
  await expect(turn(groundIn(place, { maxFiles: 3 }), () => {})).rejects.toThrow();
});

test("nothing is written through a link that has since replaced a folder", async () => {
  const place = makePlace({ "src/a": "a", "~/elsewhere/other": "" });
  const ground = groundIn(place);
  const { id } = await turn(ground, () => rmSync(place.at("src/a")));
  rmSync(place.at("src"), { recursive: true });
  symlinkSync(place.at("~/elsewhere"), place.at("src"));
  await expect(takeBack(ground, id)).rejects.toThrow("src/a");
  expect(place.exists("~/elsewhere/a")).toBe(false);
});

test("the quota drops the oldest turns and keeps the newest", async () => {
  const place = makePlace({}, { git: false });
  const ground = groundIn(place);
  const ids = [];
  for (let n = 0; n < 12; n++) {
    ids.push((await turn(ground, () => place.write("noise", crypto.getRandomValues(new Uint8Array(60_000))))).id);
    await enforceQuota(ground.vault, 400_000, ids.at(-1));
    expect(statSync(ground.vault).size).toBeLessThanOrEqual(400_000);
  }
  expect((await takeBack(ground, ids.at(-1))).changes).toHaveLength(1);
  await expect(takeBack(ground, ids[0])).rejects.toThrow("no longer kept");
});

test("git can apply a turn's diff", async () => {
  const place = makePlace({ "kept.txt": "1\n2\n3\n", "gone.txt": "bye", "run.sh": "", "crlf.txt": "a\r\nb\r\n" });
  const ground = groundIn(place);
  const made = await turn(ground, () => {
    place.write("kept.txt", "1\ntwo\n3");
    place.write("crlf.txt", "a\r\nc\r\n");
    place.write('new "é"\tfile', "hello\n");
    place.write("with space", "hello\n");
    rmSync(place.at("gone.txt"));
    chmodSync(place.at("run.sh"), 0o755);
  });
  place.write("~/turn.patch", (await diffOf(ground, [made])).map(({ patch }) => patch).join(""));
  place.git("apply", "-R", "--whitespace=nowarn", place.at("~/turn.patch"));
  expect(place.git("status", "--porcelain")).toBe("");
});
