import { describe, expect, test } from "bun:test";
import { readdirSync, renameSync } from "node:fs";
import { textOf } from "../../src/protocol/message.ts";
import { libraryOf } from "../../src/runtime/storage.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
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

test("after its folder has moved, a session resumes by id, and then by --continue", async () => {
  const { session, runtime, model, cwd } = await openScripted({ sessionStore: "sqlite" });
  await session.prompt("one");
  await session.close();
  renameSync(cwd, `${cwd}-moved`);
  const there = { cwd: `${cwd}-moved` };
  await expect(runtime.open({ ...there, continue: true })).rejects.toThrow("sessions list --all");
  const moved = await runtime.open({ ...there, resume: session.id });
  await moved.prompt("two");
  await moved.close();
  expect(said(model)).toContain(`now ${cwd}-moved`);
  expect((await runtime.open({ ...there, continue: true })).id).toBe(session.id);
});

test("an open session can be forked, and the fork starts with no name and no cost", async () => {
  const { session, runtime } = await openScripted({ name: "origin", replies: [{ text: "FIRST", costUsd: 1 }] });
  await session.prompt("one");
  const sessionId = crypto.randomUUID();
  const fork = await runtime.open({ continue: true, forkSession: true, sessionId });
  expect(fork.state.messages).toEqual(session.state.messages);
  expect([fork.id, fork.state.name, fork.state.spend.costUsd]).toEqual([sessionId, undefined, 0]);
});

test("a session id must be a new UUID", async () => {
  const { session, runtime } = await openScripted();
  await session.prompt("one");
  await session.close();
  await expect(runtime.open({ sessionId: "../../elsewhere" })).rejects.toThrow("UUID");
  await expect(runtime.open({ sessionId: session.id })).rejects.toThrow("exists already");
  await expect(runtime.open({ resume: "../sessions" })).rejects.toThrow("No session");
});

test("a session without persistence leaves no file", async () => {
  const replies = [{ calls: [{ name: "Bash", input: { command: "touch made" } }] }];
  const { session, at, exists } = await openScripted({ sessionPersistence: false, replies });
  await session.prompt("one");
  await session.close();
  expect(exists("made")).toBe(true);
  const left = readdirSync(at("~/.sharpclaw"), { recursive: true });
  expect(left.filter((name) => /^(sessions|checkpoints|latest|scratch\/)/.test(name))).toEqual([]);
});

test.each([["folders", undefined], ["one store of the host's", memoryStore()]])(
  "tenants stay apart in %s",
  async (_, store) => {
    const { session, runtime } = await openScripted({ tenantId: "a", store });
    await session.prompt("one");
    await session.close();
    for (const forkSession of [false, true]) {
      await expect(runtime.open({ tenantId: "b", store, resume: session.id, forkSession })).rejects.toThrow(
        "No session",
      );
    }
    expect(await listSessions(libraryOf(runtime.locate({ tenantId: "b", store })))).toEqual([]);
    expect((await runtime.open({ tenantId: "a", store, continue: true })).state.turns).toBe(1);
  },
);
