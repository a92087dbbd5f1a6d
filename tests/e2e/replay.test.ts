import { expect, test } from "bun:test";
import { serveModel } from "../support/model-server.ts";
import { makePlace } from "../support/place.ts";

test("a replay script answers in place of a model", async () => {
  const place = makePlace({
    "script.json": [{ calls: [{ name: "Read", input: { file_path: "x" } }] }, { text: "Hello." }],
  });
  expect(await place.cli(["-p", "Hi.", "--model", "replay/script.json"])).toMatchObject({
    code: 0,
    stdout: "Hello.\n",
  });
});

test("a served model answers", async () => {
  const model = await serveModel([{ text: "half of it", chunk: 1, reset: true }, { thinking: "Hm.", text: "Hello." }]);
  expect(await makePlace().cli(["-p", "Hi."], { env: model.env })).toMatchObject({ code: 0, stdout: "Hello.\n" });
});
