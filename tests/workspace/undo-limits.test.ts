import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { openWithCommands } from "../support/commands.ts";
import { makePlace } from "../support/place.ts";
import { bash, write } from "../support/scripted-model.ts";

const done = { text: "Done." };

async function after(command, place, options = {}) {
  // Files that are there already must be older than the turn by the file system's clock.
  await Bun.sleep(80);
  const s = await openWithCommands({ place, replies: [bash(command)], ...options });
  await s.session.prompt("Go.");
  return s;
}

test("commands in an added folder are undone", async () => {
  const place = makePlace({ "../other/a.txt": "mine", "../other/b.txt": "b" });
  const s = await after("echo agent > ../other/a.txt; mv ../other/b.txt .", place, { addDir: ["../other"] });
  expect((await s.run("diff")).data.files.map(({ path }) => path)).toEqual([
    "../other/a.txt",
    "../other/b.txt",
    "b.txt",
  ]);
  await s.run("undo");
  expect([s.read("../other/a.txt"), s.read("../other/b.txt"), s.exists("b.txt")]).toEqual(["mine", "b", false]);
});

test("an added folder that cannot be covered asks only for what would change it", async () => {
  const place = makePlace({ "~/notes.txt": "mine" });
  const s = await openWithCommands({
    place,
    addDir: [place.home],
    replies: [bash("touch ok"), bash("rm ~/notes.txt")],
  });
  await s.session.prompt("Go.");
  expect([s.exists("ok"), s.exists("~/notes.txt")]).toEqual([true, true]);
  expect(s.model.results()[1]).toContain("could not be undone");
});

test("an ignored folder that was renamed is moved back, not deleted", async () => {
  const s = await after("mv data corpus", makePlace({ ".gitignore": "data/\n", "data/set.csv": "rows" }));
  await s.run("undo");
  expect([s.read("data/set.csv"), s.exists("corpus")]).toEqual(["rows", false]);
  await s.run("redo");
  expect([s.read("corpus/set.csv"), s.exists("data")]).toEqual(["rows", false]);
});

test("a renamed folder goes back with its repository and its packages", async () => {
  const place = makePlace({ "lib/a.txt": "a", "lib/.hg/store": "history", "lib/node_modules/m.js": "m" }, {
    git: false,
  });
  const s = await after("mv lib pkg", place);
  await s.run("undo");
  expect([readdirSync(s.cwd), readdirSync(s.at("lib")).sort()]).toEqual([["lib"], [".hg", "a.txt", "node_modules"]]);
  await s.run("redo");
  expect([readdirSync(s.cwd), s.read("pkg/.hg/store")]).toEqual([["pkg"], "history"]);
});

test("the only copy of a file that came out of an ignored folder stays", async () => {
  const place = makePlace({ ".gitignore": "data/\n", "data/set.csv": "rows", "a.txt": "a" });
  const s = await after("mv data/set.csv .; mv a.txt b.txt; echo more >> b.txt", place);
  expect((await s.run("undo")).data.lost).toEqual(["set.csv"]);
  expect([s.read("set.csv"), s.read("a.txt"), s.exists("b.txt")]).toEqual(["rows", "a", false]);
});

test("files of one size and one time that change places are seen", async () => {
  const place = makePlace({}, { git: false });
  execFileSync("sh", ["-c", "mkdir v1 v2; echo 1 > v1/f; echo 2 > v2/f; touch -t 202001010000 v1/f v2/f"], place);
  const s = await after("rm -r v1; mv v2 v1", place);
  await s.run("undo");
  expect([s.read("v1/f"), s.read("v2/f")]).toEqual(["1\n", "2\n"]);
});

test("a file that grew past the limit is restored, and a new one that large is named", async () => {
  const place = makePlace({ "~/.sharpclaw/settings.json": { checkpoints: { maxFileMb: 0.01 } }, "a.txt": "a" });
  const s = await after("seq 9999 > a.txt; seq 9999 > new.txt", place);
  expect((await s.run("undo")).data.lost).toEqual(["new.txt"]);
  expect(s.read("a.txt")).toBe("a");
});

test("what a forced redo replaces comes back with undo", async () => {
  const s = await openWithCommands({ replies: [write("a.txt", "one"), done, write("b.txt", "two"), done] });
  await s.session.prompt("First.");
  await s.session.prompt("Second.");
  await s.run("rewind 1 --files");
  s.write("a.txt", "user");
  await s.run("redo --force");
  expect(s.read("a.txt")).toBe("one");
  await s.run("undo");
  await s.run("undo");
  expect([s.read("a.txt"), s.exists("b.txt")]).toEqual(["user", false]);
});

test.each(["has ended", "still runs"])(
  "what another session's file tool wrote is spared when its turn %s",
  async (state) => {
    const place = makePlace({ "b.txt": "b" });
    const [written, release] = [Promise.withResolvers(), Promise.withResolvers()];
    const other = await openWithCommands({
      place,
      replies: (_, step) => step === 0 ? write("theirs.txt", "B") : (written.resolve(), release.promise),
    });
    let theirTurn;
    async function meanwhile() {
      theirTurn = other.session.prompt("Theirs.");
      await written.promise;
      if (state === "has ended") release.resolve(done), await theirTurn;
      return done;
    }
    const s = await openWithCommands({
      place,
      replies: (_, step) => step === 0 ? bash("touch mine.txt") : meanwhile(),
    });
    await s.session.prompt("Mine.");
    release.resolve(done);
    await theirTurn;
    await s.run("undo");
    expect([s.exists("mine.txt"), s.exists("theirs.txt")]).toEqual([false, true]);
    await other.run("undo");
    expect(s.exists("theirs.txt")).toBe(false);
  },
);

test("undo says that a commit stays", async () => {
  const s = await after("echo new > a.txt; git commit -qam Change", makePlace({ "a.txt": "old" }));
  expect((await s.run("undo")).text).toContain("git reflog");
  expect([s.read("a.txt"), s.git("log", "-1", "--format=%s")]).toEqual(["old", "Change\n"]);
});

test("deleting a nested repository asks first", async () => {
  const s = await after("rm -rf lib", makePlace({ "lib/a.txt": "a", "lib/.hg/store": "history" }, { git: false }));
  expect(s.model.results()[0]).toContain("history of the repository lib");
  expect(s.exists("lib/.hg/store")).toBe(true);
});

const isRoot = process.getuid() === 0;

test.if(!isRoot || Boolean(Bun.which("setpriv")))("an ordinary user's closed folders and read-only files", async () => {
  const command = "chmod u+w ro; rm -f ro/a; echo new > ro/b; chmod u-w ro; chmod 755 shut; chmod 600 open";
  const place = makePlace({ "ro/a": "a", "shut/kept": "kept", "open/c": "c", "~/script.json": [bash(command), done] }, {
    git: false,
  });
  const sh = (line) => execFileSync("sh", ["-c", line], place);
  sh(`chmod 444 ro/a; chmod 555 ro; chmod 644 shut; chmod 755 open; ${isRoot ? "chown -R 65534:65534 .." : ""}`);
  const under = isRoot ? ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] : [];
  const model = `replay/${place.at("~/script.json")}`;
  await place.cli(["-p", "Go.", "--model", model, "--dangerously-skip-permissions"], { under });
  expect(await place.cli(["undo"], { under })).toMatchObject({ code: 0 });
  const modes = ["ro", "ro/a", "shut", "open"].map((path) => statSync(place.at(path)).mode & 0o777);
  sh("chmod 755 ro shut open");
  expect(modes).toEqual([0o555, 0o444, 0o644, 0o755]);
  expect([place.read("shut/kept"), place.read("open/c"), place.exists("ro/b")]).toEqual(["kept", "c", false]);
});

test("undo in a folder that holds a project leaves that project alone", async () => {
  const place = makePlace({ "src/a": "", "replies.json": [write("new.txt", "hi"), { text: "Done." }] });
  await place.cli(["-p", "Go.", "--model", `replay/${place.at("replies.json")}`], { cwd: place.at("src") });
  expect((await place.cli(["undo"], { cwd: place.root })).stderr).toContain("nothing to undo");
  expect((await place.cli(["sessions", "list", "--json"], { cwd: place.root })).stdout).toBe("[]\n");
  expect(place.exists("src/new.txt")).toBe(true);
  await place.cli(["undo"]);
  expect(place.exists("src/new.txt")).toBe(false);
});
