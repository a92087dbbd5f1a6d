import { describe, expect, test } from "bun:test";
import { textOf } from "../../src/protocol/message.ts";
import { libraryOf } from "../../src/runtime/storage.ts";
import { listSessions } from "../../src/store/session-list.ts";
import { openScripted } from "../support/scripted-model.ts";

const said = (model) => model.requests.at(-1).messages.map(({ content }) => textOf(content)).join("\n");

describe.each(["fileSystem", "sqlite"])("%s", (sessionStore) => {
  test("a session goes on by --continue, id, prefix and name", async () => {
    const { session, runtime, model } = await openScripted({
      sessionStore,
      name: "Parser",
      replies: [{ text: "FIRST" }],
    });
    await session.prompt("one");
    await session.close();
    for (
      const way of [{ continue: true }, ...[session.id, session.id.slice(0, 4), "parser"].map((resume) => ({ resume }))]
    ) {
      const again = await runtime.open(way);
      await again.prompt("more");
      await again.close();
      expect(again.id).toBe(session.id);
      expect(said(model)).toContain("FIRST");
    }
    expect(await listSessions(libraryOf(runtime.locate()))).toMatchObject([
      { id: session.id, name: "Parser", prompt: "one", status: "finished", turns: 5 },
    ]);
  });
});
