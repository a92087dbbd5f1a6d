import { expect, test } from "bun:test";
import { makePlace } from "../support/place.ts";

test.each([
  ["udno", "Did you mean undo?"],
  ["docter", "Did you mean doctor?"],
  ["session list", "Did you mean sessions?"],
  ["--offline model", "Did you mean models?"],
  ["sessions lst", 'no command "sessions lst". Choose from: list, show,'],
])("the slip `%s` is named, and starts no agent", async (line, said) => {
  const { code, stderr } = await makePlace({}, { git: false }).cli(line.split(" "));
  expect([code, stderr]).toEqual([2, expect.stringContaining(said)]);
});

test("other words stay a prompt", async () => {
  const { cli } = makePlace({ "replies.json": [{ text: "Heard." }] }, { git: false });
  for (const line of ["hello", "help me fix this", "read the docs", "version the API"]) {
    expect((await cli(line.split(" "))).stderr).toContain("needs a terminal");
  }
  expect((await cli(["udno", "-p", "--model", "replay/replies.json"])).stdout).toBe("Heard.\n");
});

test("help and version work as words", async () => {
  const { cli } = makePlace({}, { git: false });
  expect(await cli(["version"])).toEqual(await cli(["--version"]));
  for (const words of [[], ["undo"], ["sessions", "export"]]) {
    expect(await cli(["help", ...words])).toEqual(await cli([...words, "--help"]));
  }
  expect((await cli(["help", "undo"])).stdout).toContain("--resume");
});
