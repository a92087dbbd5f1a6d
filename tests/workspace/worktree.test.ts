import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createWorktree, removeWorktreeIfUnchanged } from "../../src/workspace/worktree.ts";
import { makePlace } from "../support/place.ts";

const create = (place, name?) => createWorktree({ root: place.cwd, folder: place.at("~/trees"), env: place.env, name });

test("worktrees made at once are removed with their branches when nothing changed", async () => {
  const place = makePlace({ "a.txt": "a", ".gitignore": "build/\n" });
  const trees = await Promise.all([create(place), create(place), create(place)]);
  mkdirSync(join(trees[0].path, "build"));
  writeFileSync(join(trees[0].path, "build/out"), "");
  expect(await Promise.all(trees.map((tree) => removeWorktreeIfUnchanged(tree, place.env)))).toEqual([
    true,
    true,
    true,
  ]);
  expect(existsSync(trees[0].path)).toBe(false);
  expect(place.git("branch")).toBe("* main\n");
});

test.each(["a.txt", "new.txt", "local.cfg"])(
  "a worktree with work in %s stays, and its name finds it",
  async (file) => {
    const place = makePlace({ "a.txt": "a", ".gitignore": "local.cfg\n" });
    const tree = await create(place, "fix");
    writeFileSync(join(tree.path, file), "work");
    expect(await removeWorktreeIfUnchanged(tree, place.env)).toBe(false);
    expect(readFileSync(join((await create(place, "fix")).path, file), "utf8")).toBe("work");
  },
);

test("a commit keeps the worktree, and its branch outlives the folder", async () => {
  const place = makePlace({ "a.txt": "a" });
  const tree = await create(place, "fix");
  writeFileSync(join(tree.path, "a.txt"), "work");
  place.git("-C", tree.path, "commit", "-qam", "Work");
  expect(await removeWorktreeIfUnchanged(tree, place.env)).toBe(false);
  rmSync(tree.path, { recursive: true });
  expect(readFileSync(join((await create(place, "fix")).path, "a.txt"), "utf8")).toBe("work");
});

test("the repository's hooks and filters do not run", async () => {
  const place = makePlace({ "a.txt": "a", ".gitattributes": "* filter=own\n" });
  const mark = `touch ${place.at("~/ran")}`;
  place.write(".git/hooks/post-checkout", `#!/bin/sh\n${mark}\n`, 0o755);
  for (const key of ["smudge", "clean"]) place.git("config", `filter.own.${key}`, `${mark}; cat`);
  place.git("config", "filter.own.required", "true");
  expect(await removeWorktreeIfUnchanged(await create(place), place.env)).toBe(true);
  expect(place.exists("~/ran")).toBe(false);
});

test("a bad name or a folder without a repository is a clear error", async () => {
  await expect(create(makePlace(), "../out")).rejects.toThrow("cannot name a worktree");
  await expect(create(makePlace({}, { git: false }))).rejects.toThrow("needs a git repository");
});

test("a git that lies in the workspace is never run", async () => {
  const place = makePlace({ "a.txt": "a" });
  place.write(".venv/bin/git", `#!/bin/sh\ntouch ${place.at("~/ran")}\n`, 0o755);
  const env = { ...place.env, PATH: `.venv/bin:${place.at(".venv/bin")}:${place.env.PATH}` };
  expect(await removeWorktreeIfUnchanged(await create({ ...place, env }), env)).toBe(true);
  expect(place.exists("~/ran")).toBe(false);
});
