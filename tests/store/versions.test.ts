import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { vaultPath } from "../../src/workspace/checkpoints/vault.ts";
import { makePlace } from "../support/place.ts";

// version-1/ holds what the first release stores for one turn in /project. Its files are never made anew.
const stored = (name) => readFileSync(join(import.meta.dir, "version-1", name));
const ID = "00000000-0000-4000-8000-000000000001";
const FOLDER = `~/.sharpclaw/sessions/${ID}`;
const NEWER = { code: 1, stdout: "", stderr: expect.stringContaining("written by a newer sharpclaw") };

function change(path, sql, ...values) {
  using database = new Database(path);
  database.run(sql, values);
}

function install(log) {
  const place = makePlace({ "a.txt": "after\n", "b.txt": "new\n", "~/script.json": [{ text: "Still here." }] }, {
    git: false,
  });
  const file = `${FOLDER}/${log}`;
  if (log === "events.ndjson") place.write(file, stored(log).toString().replaceAll("/project", place.cwd));
  else {
    place.write(file, stored(log));
    change(place.at(file), "UPDATE events SET event = replace(event, '/project', ?)", place.cwd);
  }
  const vault = vaultPath("~/.sharpclaw/checkpoints", place.cwd);
  place.write(vault, stored(vaultPath("", "/project")));
  const resume = ["-p", "More.", "--resume", ID, "--model", `replay/${place.at("~/script.json")}`];
  return { ...place, file, vault, resume };
}

test.each(["events.ndjson", "events.sqlite"])("version 1 of %s is shown, found, undone and resumed", async (log) => {
  const place = install(log);
  expect((await place.cli(["sessions", "show"])).stdout).toMatch(/> Change the files\.[^]*Changed both files\./);
  expect(JSON.parse((await place.cli(["sessions", "search", "both", "--json"])).stdout))
    .toMatchObject([{ id: ID, turns: 1, costUsd: 0.5 }]);
  expect(await place.cli(["undo"])).toMatchObject({ code: 0 });
  expect([place.read("a.txt"), place.exists("b.txt")]).toEqual(["before\n", false]);
  expect(await place.cli(place.resume)).toEqual({ code: 0, stdout: "Still here.\n", stderr: "" });
});

test("version 1 of an export is imported, and a later one is refused", async () => {
  const text = stored("export.txt").toString();
  const place = makePlace({ "old.json": text, "new.json": text.replace('"version":1', '"version":2') }, { git: false });
  expect(await place.cli(["sessions", "import", "new.json"])).toMatchObject(NEWER);
  expect(JSON.parse((await place.cli(["sessions", "import", "old.json", "--json"])).stdout)).toMatchObject({
    id: ID,
    turns: 1,
  });
});

test.each(["events.ndjson", "events.sqlite"])("a later version of %s is neither read nor changed", async (log) => {
  const place = install(log);
  if (log === "events.sqlite") change(place.at(place.file), "PRAGMA user_version = 2");
  else place.write(place.file, place.read(place.file).replace('"version":1', '"version":2'));
  const before = place.read(place.file, "hex");
  const commands = [["sessions", "show", ID], ["sessions", "export", ID], ["sessions", "fork", ID], ["undo", "-r", ID]];
  for (const args of [...commands, place.resume, [...place.resume, "--fork-session"]]) {
    expect(await place.cli(args)).toMatchObject(NEWER);
  }
  expect(place.read(place.file, "hex")).toBe(before);
});

test("a later version of the checkpoints is refused", async () => {
  const place = install("events.ndjson");
  change(place.at(place.vault), "PRAGMA user_version = 2");
  expect(await place.cli(["undo"])).toMatchObject(NEWER);
  expect(place.read("a.txt")).toBe("after\n");
});
