import { expect, test } from "bun:test";
import { readdirSync, renameSync, symlinkSync } from "node:fs";
import { readPage } from "../../src/tools/files/read-text.ts";
import { createFile, replaceFile } from "../../src/tools/files/save.ts";
import { runAction, useFileTools } from "./use-tools.ts";

const FILES = { "folder/a": "inside", "~/outside/a": "outside" };

function turnIntoLink(at) {
  renameSync(at("folder"), at("moved"));
  symlinkSync(at("~/outside"), at("folder"));
}

test.each([
  ["Read", { file_path: "folder/a" }],
  ["Write", { file_path: "folder/new", content: "x" }],
  ["Edit", { file_path: "folder/a", old_string: "side", new_string: "x" }],
  ["Grep", { path: "folder", pattern: "side" }],
  ["Glob", { pattern: "folder/*" }],
])("%s does nothing if a folder became a link while approval was awaited", async (name, input) => {
  const { at, prepare, read } = useFileTools(FILES);
  const action = prepare(name, input);
  turnIntoLink(at);
  expect((await runAction(() => action)).text).toContain("now leads somewhere else");
  expect([readdirSync(at("~/outside")), read("~/outside/a")]).toEqual([["a"], "outside"]);
});

test("a call is judged by where its link led when it was prepared", () => {
  const { at, prepare } = useFileTools(FILES);
  turnIntoLink(at);
  expect(prepare("Read", { file_path: "folder/a" }).access).toContainEqual({ kind: "read", path: at("~/outside/a") });
});

test.skipIf(process.platform !== "linux")("a link that appears after the last check is not followed", async () => {
  const { at, read } = useFileTools(FILES);
  turnIntoLink(at);
  symlinkSync(at("~/outside/a"), at("end"));
  const page = { first: 1, limit: 1, room: 100 };
  for (const path of ["folder/a", "end"].map(at)) {
    await expect(readPage(path, page, new AbortController().signal)).rejects.toThrow();
    expect(() => replaceFile(path, Buffer.from("x"))).toThrow();
  }
  for (const path of ["folder/new", "folder/deep/new"]) expect(() => createFile(at(path), Buffer.from("x"))).toThrow();
  expect([readdirSync(at("~/outside")), read("~/outside/a")]).toEqual([["a"], "outside"]);
});

test("a failure to save names the file by its own path", () => {
  const { at } = useFileTools(FILES);
  expect(() => createFile(at("folder/a"), Buffer.from("x"))).toThrow(at("folder/a"));
});
