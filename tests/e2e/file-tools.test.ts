import { expect, test } from "bun:test";
import { readdirSync, statSync } from "node:fs";
import { makePlace } from "../support/place.ts";

test("the binary searches and checks syntax with no other program to call on", async () => {
  const calls = [
    { name: "Grep", input: { pattern: "need+le", output_mode: "content" } },
    { name: "Edit", input: { file_path: "a.ts", old_string: "(1)", new_string: "(1" } },
  ];
  const { cli, at } = makePlace({
    "a.ts": "const needle = (1);\n",
    "~/script.json": { replies: [{ calls }, { text: "Done." }] },
  });
  const args = ["-p", "Go.", "--model", `replay/${at("~/script.json")}`, "--output-format", "stream-json"];
  const { stdout, code } = await cli(args, { env: { PATH: "/nowhere", TMPDIR: "/nowhere" } });
  expect(code).toBe(0);
  expect(stdout).toContain("a.ts:1:const needle = (1);");
  expect(stdout).toContain("does not parse");
});

test("a ripgrep that was cut short is unpacked again, and one that fails is not taken for no match", async () => {
  const replies = [{ calls: [{ name: "Grep", input: { pattern: "needle" } }] }, { text: "Done." }];
  const { cli, at, write } = makePlace({ "found.txt": "needle\n", "~/script.json": { replies } });
  const search = async () =>
    (await cli(["-p", "Go.", "--model", `replay/${at("~/script.json")}`, "--output-format", "stream-json"])).stdout;
  await search();
  const program = `~/.sharpclaw/cache/${readdirSync(at("~/.sharpclaw/cache")).find((name) => name.startsWith("rg-"))}`;
  write(program, "");
  expect(await search()).toContain("found.txt");
  write(program, "#!/bin/sh\nexit 126\n".padEnd(statSync(at(program)).size));
  expect(await search()).toContain("failed with code 126");
});
