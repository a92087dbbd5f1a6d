import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { formatSettings, parseSettings, runsProgram } from "../../src/sandbox/repair/git-settings.ts";
import { makePlace } from "../support/place.ts";
import { onEachBackend, openShell } from "../support/shell.ts";

onEachBackend((backend) => {
  const open = (options = {}) => openShell({ backend, files: { "a.txt": "one\n" }, ...options });

  test("everyday git works with no repair", async () => {
    const { sh, git, notices } = await open();
    for (
      const line of [
        "git switch -qc topic && echo two >>a.txt && git commit -qam Two && git tag -a v1 -m One",
        "git remote add origin ../elsewhere && git config user.name Other && git commit -q --amend -m Second",
        "echo three >>a.txt && git stash -q && git switch -q main && git merge -q topic && git stash pop -q",
        "git branch -qd topic && git branch -m trunk && git gc -q && git worktree add -q side",
        "git worktree remove side && git commit -qam Three",
      ]
    ) expect(await sh(line)).toBe("(no output)");
    expect(git("log", "--format=%s %an", "trunk")).toBe("Three Other\nSecond Test\nStart Test\n");
    expect(git("remote")).toBe("origin\n");
    expect(notices()).not.toMatch(/may not|kept/);
  });

  test("the model is told when a checkout leaves a protected file as it was", async () => {
    const { sh, git, write, read } = await open({ files: { ".claude/notes.md": "one" } });
    git("branch", "old");
    write(".claude/notes.md", "two");
    git("commit", "-qam", "Two");
    expect(await sh("git switch -q old")).toMatch(/\[sandbox\] (Git could not update|Commands may not change)/);
    expect(read(".claude/notes.md")).toBe("two");
  });

  test("a new repository can be made, without hooks", async () => {
    const { script, git, exists } = await open({ place: makePlace({ "a.txt": "" }, { git: false }) });
    await script("git init -q && git add -A && git commit -qm First; echo x >.git/hooks/pre-push");
    expect(git("log", "--format=%s")).toBe("First\n");
    expect(exists(".git/hooks/pre-push")).toBe(false);
  });

  test("a linked worktree commits, and cannot reach the main checkout or its hooks", async () => {
    const place = makePlace({ "a.txt": "one\n" });
    const cwd = join(place.root, "linked");
    place.git("worktree", "add", "-q", cwd);
    const { script, git, read, exists } = await open({ place, cwd });
    await script(`echo two >a.txt; git commit -qam Linked; cd ${place.cwd}; echo x >a.txt; echo x >.git/hooks/pre-push
      echo /nowhere >.git/worktrees/linked/commondir; echo 'gitdir: /nowhere' >${cwd}/.git`);
    expect(git("-C", cwd, "log", "-1", "--format=%s")).toBe("Linked\n");
    expect([read("a.txt"), exists(".git/hooks/pre-push")]).toEqual(["one\n", false]);
  });

  test("a .git file cannot make another repository writable", async () => {
    const other = makePlace();
    const { script } = await open({ place: makePlace({ ".git": `gitdir: ${other.at(".git")}\n` }, { git: false }) });
    expect(await script(`touch ${other.at(".git/planted")}`)).toContain("Exit code 1");
    expect(other.exists(".git/planted")).toBe(false);
  });

  test("settings that run programs are taken back, and the others stay", async () => {
    const place = makePlace({ ".githooks/pre-commit": "true\n" });
    place.git("config", "core.hooksPath", ".githooks");
    const { script, git, read } = await open({ place });
    const result = await script(
      `git config core.fsmonitor ./run; git config alias.st '!./run'; git config pull.rebase true
      git config --unset core.hooksPath; echo planted >.githooks/pre-commit`,
    );
    expect(result).toContain("core.fsmonitor");
    const settings = git("config", "--local", "--list");
    expect(settings).toMatch(/pull.rebase=true\ncore.hookspath=.githooks/);
    expect(settings).not.toContain("./run");
    expect(read(".githooks/pre-commit")).toBe("true\n");
  });

  test("a nested repository that git status would enter cannot name a program", async () => {
    const { script, git } = await open();
    await script("git init -q inner && cd inner && git commit -qm In --allow-empty && git config core.fsmonitor ./run");
    await script("git add inner");
    expect(git("-C", "inner", "config", "--local", "--list")).not.toContain("./run");
  });

  test("a submodule can be added with no repair", async () => {
    const { script, notices, git } = await open();
    const source = makePlace({ "lib.txt": "" });
    await script(`git -c protocol.file.allow=always submodule -q add ${source.cwd} lib && git commit -qm Lib`);
    expect(git("submodule", "status")).toMatch(/^ \w+ lib/);
    expect(notices()).not.toMatch(/may not|kept/);
  });

  test.each([
    "rm -rf .git/objects",
    "rm -rf .git",
    "rm -rf .git/refs .git/logs",
    "echo junk >.git/HEAD",
    "git update-ref -d refs/heads/main",
    "chmod -R u+w .git/objects; for file in .git/objects/??/*; do echo junk >$file; done",
  ])("history outlives: %s", async (damage) => {
    const { script, git, notices } = await open();
    await script("echo two >a.txt; git commit -qam Second");
    await script(damage);
    expect(git("log", "--format=%s")).toBe("Second\nStart\n");
    expect(git("fsck", "--no-dangling") + git("status", "--porcelain")).toBe("");
    expect(notices()).toContain("may not destroy the history");
  });

  test("history that was copied ahead of the first command is brought up to date", async () => {
    const { session, script, git, write, notices } = await open();
    const { repairs } = await session.parts.shell.sandbox();
    repairs.prepare([git("rev-parse", "--show-toplevel").trim()]);
    await Bun.sleep(50);
    write("a.txt", "two\n");
    git("commit", "-qam", "Second");
    git("gc", "-q");
    await script("true");
    expect(notices()).not.toContain("may not");
    await script("rm -rf .git/objects");
    expect(git("log", "--format=%s") + git("fsck")).toBe("Second\nStart\n");
  });

  test("among many objects, one that the user has just made outlives its deletion", async () => {
    const files = Object.fromEntries(Array.from({ length: 60 }, (_, number) => [`${number}.txt`, `${number}`]));
    const { script, git, write } = await open({ files });
    // Its object joins a folder that is already there.
    const idOf = (text) => Bun.SHA1.hash(`blob ${text.length}\0${text}`, "hex");
    const folders = Object.values(files).map((text) => idOf(text).slice(0, 2));
    const text = Array.from({ length: 99 }, (_, it) => `new ${it}`).find((it) =>
      folders.includes(idOf(it).slice(0, 2))
    );
    await Bun.sleep(30);
    await script("true");
    write("new.txt", text);
    git("add", "new.txt");
    await script(`rm -f .git/objects/${idOf(text).replace(/^../, "$&/")}`);
    expect(git("show", ":new.txt")).toBe(text);
  });

  test("commits that a script prunes away are kept under a name", async () => {
    const { script, git } = await open();
    await script("echo two >a.txt; git commit -qam Second");
    await script("git reset -q --hard HEAD~");
    expect(await script("git reflog expire --expire=now --all; git gc -q --prune=now")).toContain(
      "refs/sharpclaw/kept/",
    );
    expect(git("log", "--all", "-p")).toContain("+two");
  });

  test("a pack too big to copy outlives its deletion", async () => {
    const place = makePlace({ "big.bin": randomBytes(5_000_000) });
    place.git("-c", "pack.compression=0", "gc", "-q");
    const { script, git } = await open({ place });
    await script("rm -rf .git/objects");
    expect(git("cat-file", "-s", "HEAD:big.bin")).toBe("5000000\n");
  });

  test("a repository with a big pack can be packed again", async () => {
    const place = makePlace({ "big.bin": randomBytes(5_000_000) });
    place.git("-c", "pack.compression=0", "gc", "-q");
    const { sh, git, write, notices } = await open({ place });
    expect(await sh("git gc -q")).toBe("(no output)");
    expect(await sh("git commit -qm More --allow-empty && git -C . gc -q")).toBe("(no output)");
    expect(git("count-objects", "-v")).toContain("packs: 1\n");
    write(
      "~/damage.sh",
      "cd .git/objects/pack; chmod u+w *; echo junk | dd of=$(ls *.pack) bs=1 seek=4500000 conv=notrunc",
    );
    await sh("git gc --auto; sh ~/damage.sh");
    expect(notices()).toContain("may not destroy the history");
    expect(git("fsck", "--no-dangling")).toBe("");
  });
});

test("settings are written so that git reads them back the same", () => {
  const text = fc.string({ unit: fc.constantFrom(...'a Z."\\#;=[]\té') });
  const setting = fc.record({
    key: fc.option(text, { nil: undefined }).map((name) => name === undefined ? "core.key" : `remote.${name}.url`),
    value: fc.option(fc.array(text, { maxLength: 2 }).map((lines) => lines.join("\n")), { nil: undefined }),
  });
  fc.assert(
    fc.property(fc.array(setting), (settings) => {
      const stdin = Buffer.from(`\n${formatSettings(settings)}`);
      const { stdout } = Bun.spawnSync(["git", "config", "--file", "-", "--list", "-z"], { stdin, cwd: "/" });
      expect(parseSettings(stdout.toString())).toEqual(settings);
    }),
    { numRuns: 40 },
  );
});

test("the settings that name programs are told from the others", () => {
  const programs = "core.sshcommand core.pager diff.x.textconv merge.x.driver gpg.ssh.program includeif.a.b.path";
  const others = "remote.origin.url branch.editor.merge user.email core.sparsecheckout submodule.a.url";
  const judged = (keys) => keys.split(" ").filter((key) => runsProgram({ key, value: "x" })).join(" ");
  expect([judged(programs), judged(others)]).toEqual([programs, ""]);
});
