import { expect, test } from "bun:test";
import { openScripted } from "../support/scripted-model.ts";

test("a prompt gets its answer", async () => {
  const { session } = await openScripted({ replies: [{ text: "Hello." }] });
  expect(await session.prompt("Hi")).toEqual({ answer: "Hello." });
});
