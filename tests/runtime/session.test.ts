import { expect, test } from "bun:test";
import { textOf } from "../../src/protocol/message.ts";
import { createRuntime } from "../../src/runtime/create-runtime.ts";
import { makePlace, until } from "../support/place.ts";
import { openScripted, scriptedModel } from "../support/scripted-model.ts";

const untilCancelled = (signal) => new Promise((resolve) => signal.addEventListener("abort", resolve));

test("prompts wait their turn", async () => {
  const { session } = await openScripted({ replies: [{ text: "One." }, { text: "Two." }] });
  expect(await Promise.all([session.prompt("1"), session.prompt("2")])).toEqual([{ answer: "One." }, {
    answer: "Two.",
  }]);
});

test("steering joins the running turn", async () => {
  const { session, model } = await openScripted({
    replies: async (_request, number) =>
      void (number === 0 && await session.send({ type: "steer", content: "Use tabs." })),
  });
  await session.prompt("Go.");
  expect([session.state.turns, textOf(model.requests[1].messages.at(-1).content)]).toEqual([1, "Use tabs."]);
});

test("cancel ends the running turn and those that wait, and the session goes on", async () => {
  const { session, model } = await openScripted({
    replies: (_request, number, signal) => number === 0 ? untilCancelled(signal) : undefined,
  });
  const turns = [session.prompt("1"), session.prompt("2")];
  await until(() => model.requests.length === 1);
  await session.send({ type: "cancel" });
  expect((await Promise.all(turns)).map(({ halt }) => halt.reason)).toEqual(["cancelled", "cancelled"]);
  expect(await session.prompt("3")).toEqual({ answer: "DONE" });
});

test("a turn can be read as a stream of events", async () => {
  const { session } = await openScripted({ replies: [{ text: "Hello." }] });
  const events = await Array.fromAsync(session.stream("Hi"));
  expect(events[0].type).toBe("turn_start");
  expect(events).toContainEqual(expect.objectContaining({ type: "delta", text: "Hello." }));
  expect(events.at(-1)).toMatchObject({ type: "turn_end", answer: "Hello." });
});

test("a reader that falls far behind gets each logged event once, and holds nothing up", async () => {
  const { session } = await openScripted();
  const reader = session.events();
  const first = await reader.next();
  await session.prompt("Go.");
  for (let count = 0; count < 6000; count++) session.scope.emit({ type: "progress", text: "Working" });
  await session.prompt("Again.");
  await session.close();
  const events = [first.value, ...await Array.fromAsync(reader)];
  expect(events.flatMap(({ seq }) => seq ?? [])).toEqual(
    Array.from({ length: session.state.seq }, (_, index) => index + 1),
  );
  expect(events.length).toBeLessThan(2000);
});

test("a reader that joins in mid-reply gets the words so far", async () => {
  const provider = {
    id: "test/slow",
    window: 100_000,
    async complete(_request, signal, onProgress) {
      for (const text of ["So ", "far"]) onProgress({ type: "delta", kind: "text", text });
      await untilCancelled(signal);
      throw signal.reason;
    },
  };
  const { session, events } = await openScripted({ provider });
  void session.prompt("Go.");
  await until(() => events.some(({ text }) => text === "far"));
  const reader = session.events(session.state.seq);
  expect([(await reader.next()).value.type, (await reader.next()).value.text]).toEqual(["request", "So far"]);
});

test("an option that is undefined leaves the runtime's default as it is", async () => {
  const { cwd, env } = makePlace();
  await using runtime = createRuntime({ cwd, env, provider: scriptedModel(), permissionMode: "readOnly" });
  expect((await runtime.open({ permissionMode: undefined })).info.mode).toBe("readOnly");
});
