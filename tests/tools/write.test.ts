import { expect, test } from "bun:test";
import { linkSync, readdirSync, statSync, utimesSync } from "node:fs";
import { call, openScripted } from "../support/scripted-model.ts";
import { useFileTools } from "./use-tools.ts";

const replace = { file_path: "a", content: "new\n" };

test("a new file gets its folders and the usual mode", async () => {
  const { use, read, at, write } = useFileTools();
  write("usual/file", "");
  await use("Write", { file_path: "deep/er/a", content: "x" });
  expect(read("deep/er/a")).toBe("x");
  expect(["deep/er", "deep/er/a"].map((path) => statSync(at(path)).mode))
    .toEqual(["usual", "usual/file"].map((path) => statSync(at(path)).mode));
});

test("a file is replaced only once all of it has been seen", async () => {
  const { say, read } = useFileTools({ a: "1\n2\n3\n" });
  expect(await say("Write", replace)).toContain("Read all of it first");
  await say("Read", { file_path: "a", offset: 2 });
  expect(await say("Write", replace)).toContain("Read all of it first");
  await say("Read", { file_path: "a", limit: 1 });
  expect(await say("Write", replace)).toContain("Read on from offset 2");
  await say("Read", { file_path: "a", offset: 2 });
  await say("Read", { file_path: "a", limit: 1 });
  expect([await say("Write", replace), read("a")]).toEqual(["Replaced a: 1 line.", "new\n"]);
});

test("a changed time does not count, and changed content does, even after an edit", async () => {
  const { say, edit, at, write, read } = useFileTools({ a: "one\n" });
  await say("Read", { file_path: "a" });
  await edit("a", "one", "two");
  utimesSync(at("a"), 1, 1);
  expect(await say("Write", replace)).toStartWith("Replaced");
  write("a", "new\nthe user's line\n");
  await edit("a", "new", "newer");
  expect(await say("Write", replace)).toContain("has changed since you read it");
  expect(read("a")).toBe("newer\nthe user's line\n");
});

test("a cut line and a masked secret have not been seen", async () => {
  const mask = (text) => text.replaceAll("hunter2", "***");
  const { say } = useFileTools({ a: "x".repeat(3000), b: "key=hunter2\n" }, { room: () => 1000, mask });
  for (const file_path of ["a", "b"]) {
    await say("Read", { file_path });
    expect(await say("Write", { file_path, content: "" })).toStartWith("Not written");
  }
});

test("a replaced file keeps its mark and its line ends", async () => {
  const { say, read } = useFileTools({ a: "\ufeffold\r\n" });
  await say("Read", { file_path: "a" });
  await say("Write", replace);
  expect(read("a")).toBe("\ufeffnew\r\n");
  expect(await say("Write", { file_path: "a", content: "\ufeffnewer\n" })).toContain("keeps its CRLF");
  expect(read("a")).toBe("\ufeffnewer\r\n");
});

test("a comment cannot stand in for code, and great shrinkage is pointed out", async () => {
  const { say } = useFileTools({ a: "const line = 1;\n".repeat(500) });
  await say("Read", { file_path: "a" });
  for (const comment of ["// ... existing code ...", "# rest of the file unchanged", "  /* … remaining methods */"]) {
    expect(await say("Write", { file_path: "a", content: `x\n${comment}\n` })).toContain("would replace real text");
  }
  const honest = "f({\n  ...existing,\n  ...remaining\n});\nOther options stay the same.\n";
  expect(await say("Write", { file_path: "a", content: honest })).toContain("It had 500 lines");
});

test("a Write in the same reply as the first Read was made blind, and is refused", async () => {
  const calls = [{ name: "Read", input: { file_path: "a" } }, { name: "Write", input: replace }];
  const { session, model } = await openScripted({ files: { a: "old\n" }, replies: [{ calls }, { calls }] });
  await session.prompt("Replace it.");
  expect([model.results()[1], model.results()[3]]).toEqual([
    expect.stringContaining("not yet seen"),
    "Replaced a: 1 line.",
  ]);
});

test("a path that cannot be a file is refused", async () => {
  const { say, exists } = useFileTools({ a: "" });
  expect(await say("Write", { file_path: "folder/", content: "" })).toContain("names a folder");
  expect(await say("Write", { file_path: "a/b/c", content: "" })).toContain("a is not a folder");
  expect(exists("folder")).toBe(false);
});

test("when space runs out, every file stays as it was", () => {
  const { at, cwd, read } = useFileTools({ plain: "old", linked: "old" });
  linkSync(at("linked"), at("twin"));
  const script = `
    const { createFile, replaceFile } = await import(${
    JSON.stringify(import.meta.resolve("../../src/tools/files/save.ts"))
  });
    for (const [save, name] of [[createFile, "new"], [replaceFile, "plain"], [replaceFile, "linked"]]) {
      await Promise.try(save, "${cwd}/" + name, Buffer.alloc(100_000)).catch(({ code }) => console.log(code));
    }`;
  const { stdout } = Bun.spawnSync([
    "sh",
    "-c",
    'trap "" XFSZ; ulimit -f 8; exec "$@"',
    "sh",
    process.execPath,
    "-e",
    script,
  ]);
  expect(String(stdout)).toBe("EFBIG\n".repeat(3));
  expect(readdirSync(cwd).sort().map((name) => `${name} ${read(name)}`)).toEqual([
    "linked old",
    "plain old",
    "twin old",
  ]);
});

test("what was seen lasts across a resume", async () => {
  const first = await openScripted({ files: { a: "old\n" }, replies: [call("Read", { file_path: "a" })] });
  await first.session.prompt("Read it.");
  await first.session.close();
  const second = await openScripted({ place: first.place, continue: true, replies: [call("Write", replace)] });
  await second.session.prompt("Replace it.");
  expect(first.read("a")).toBe("new\n");
});
