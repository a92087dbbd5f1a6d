import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { openWithCommands } from "../support/commands.ts";
import { makePlace } from "../support/place.ts";
import { bash, call, write } from "../support/scripted-model.ts";

const done = (text = "Done.") => ({ text });
const sent = (model) => JSON.stringify(model.requests.at(-1).messages);

test("undo restores what a command did, spares later work in the same file, and tells the model", async () => {
  const s = await openWithCommands({
    files: { "a.txt": "1\n2\n3\n4\n5\n" },
    replies: [bash("sed -i.bak s/1/agent/ a.txt; rm private.cfg; mkdir made; touch made/x")],
  });
  s.write("private.cfg", "mine", 0o600);
  await s.session.prompt("Go.");
  s.write("a.txt", s.read("a.txt").replace("5", "user"));
  s.write("made/mine", "user");
  expect((await s.run("diff")).text).toContain("-1\n+agent\n");
  await s.run("undo --dry-run");
  expect(s.exists("made/x")).toBe(true);
  await s.run("undo");
  expect([s.read("a.txt"), s.exists("made/x"), s.read("made/mine")]).toEqual(["1\n2\n3\n4\nuser\n", false, "user"]);
  expect(statSync(s.at("private.cfg")).mode & 0o777).toBe(0o600);
  await expect(s.run("undo")).rejects.toThrow("nothing to undo");
  await s.run("redo");
  expect(s.read("a.txt")).toBe("agent\n2\n3\n4\nuser\n");
  await s.session.prompt("More.");
  expect(sent(s.model)).toContain("The user undid");
});

test("a conflict changes nothing, and what --force replaces comes back with redo", async () => {
  const s = await openWithCommands({ replies: [write("a.txt", "agent"), write("b.txt", "agent")] });
  await s.session.prompt("Go.");
  s.write("b.txt", "user");
  await expect(s.run("undo")).rejects.toThrow(/Nothing was changed\.\n {2}b\.txt/);
  expect(s.exists("a.txt")).toBe(true);
  await s.run("undo --force");
  expect(s.exists("b.txt")).toBe(false);
  await s.run("redo");
  expect(s.read("b.txt")).toBe("user");
});

test("an edit that the user makes during a turn survives undo, or returns with redo", async () => {
  const script = [write("a.txt", "agent"), done(), bash("touch b.txt"), done()];
  const s = await openWithCommands({
    replies: (_, step) => (step % 2 && s.write("mine.txt", `step ${step}`), script[step]),
  });
  await s.session.prompt("With a file tool.");
  await s.run("undo");
  expect(s.read("mine.txt")).toBe("step 1");
  await s.session.prompt("With a command.");
  await s.run("undo");
  await s.run("redo");
  expect(s.read("mine.txt")).toBe("step 3");
});

test.each([
  ["rewind 2", false, false],
  ["rewind 2 --files", false, true],
  ["rewind 2 --conversation", true, false],
])("%s", async (line, hasFiles, hasWords) => {
  const s = await openWithCommands({
    replies: ["one", "two", "three"].flatMap((name) => [write(name, name), done(`SAID-${name}`)]),
  });
  for (const prompt of ["First.", "Second.", "Third."]) await s.session.prompt(prompt);
  expect((await s.run("diff 2")).data.files.map(({ path }) => path)).toEqual(["two"]);
  expect((await s.run("diff --all")).data.files).toHaveLength(3);
  await s.run(line);
  await s.session.prompt("Fourth.");
  expect(["one", "two", "three"].map(s.exists)).toEqual([true, hasFiles, hasFiles]);
  expect(["one", "two", "three"].map((name) => sent(s.model).includes(`SAID-${name}`))).toEqual([
    true,
    hasWords,
    hasWords,
  ]);
  expect((await s.run("rewind")).data.map(({ turn }) => turn)).toEqual(hasWords ? [1, 2, 3, 4] : [1, 4]);
  if (!hasFiles) expect((await s.run("redo")).data.turns).toEqual([2, 3]);
});

test("a turn that only looks takes no checkpoint", async () => {
  const s = await openWithCommands({
    files: { "a.txt": "a" },
    replies: [call("Read", { file_path: "a.txt" }), bash("ls")],
  });
  await s.session.prompt("Look.");
  expect(s.exists("~/.sharpclaw/checkpoints")).toBe(false);
});

test("in a home folder, edits can be undone and commands that change things ask first", async () => {
  const place = makePlace({ "~/data.bin": "x".repeat(3_000_000) }, { git: false });
  const s = await openWithCommands({
    place,
    cwd: place.home,
    onQuestion: async ({ tool }) => ({ allow: tool === "Write" }),
    replies: [bash("ls"), bash("rm data.bin"), write("note.txt", "hi")],
  });
  await s.session.prompt("Tidy.");
  expect(s.model.results()[0]).toContain("data.bin");
  expect(s.exists("~/data.bin")).toBe(true);
  expect(s.notices()).toContain("home folder");
  await s.run("undo");
  expect(s.exists("~/note.txt")).toBe(false);
});

test("a command asks only if it would destroy what is too large to save", async () => {
  const place = makePlace({ "~/.sharpclaw/settings.json": { checkpoints: { maxFileMb: 0.01 } } });
  place.write("data/set.csv", "x".repeat(20_000));
  const s = await openWithCommands({
    place,
    replies: [bash("cp data/set.csv /dev/null; touch ok"), bash("rm data/*.csv"), bash("echo > data/set.csv")],
  });
  await s.session.prompt("Tidy.");
  expect([s.exists("ok"), s.read("data/set.csv").length]).toEqual([true, 20_000]);
  expect(s.model.results()[1]).toContain("could not be undone");
});
