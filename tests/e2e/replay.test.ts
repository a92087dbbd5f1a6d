import { expect, test } from "bun:test";
import { replayScript } from "../../src/providers/replay.ts";
import { makePlace } from "../support/place.ts";
import { call, openScripted } from "../support/scripted-model.ts";

const play = (script) => makePlace({ "script.json": script }).cli(["-p", "Hi.", "--model", "replay/script.json"]);

test("a script is read as people save it", async () => {
  expect(await play('\ufeff// A greeting\r\n[{ "text": "Hello." },]\r\n')).toMatchObject({
    code: 0,
    stdout: "Hello.\n",
  });
});

test.each([
  [[], 1, "has no reply left"],
  [[{ error: "overloaded" }], 1, "overloaded"],
  [[{ txet: "Hello." }], 2, "replies.0.txet"],
  [{ version: 2, replies: [] }, 2, "version"],
  ["[{", 2, "is not JSON"],
])("the script %j ends with %d and says %p", async (script, code, said) => {
  expect(await play(script)).toMatchObject({ code, stdout: "", stderr: expect.stringContaining(said) });
});

test("a session becomes a script that does the same work in another folder", async () => {
  const place = makePlace();
  const replies = [call("Write", { file_path: place.at("made.txt"), content: "x" }), { text: "Made." }];
  const { session } = await openScripted({ place, replies });
  await session.prompt("Make it.");
  const elsewhere = makePlace({ "script.json": replayScript(await session.history()) });
  expect((await elsewhere.cli(["-p", "Again.", "--model", "replay/script.json"])).stdout).toBe("Made.\n");
  expect(elsewhere.read("made.txt")).toBe("x");
});
