import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { repairHistory } from "../../src/loop/repair-history.ts";
import { callsOf, userMessage } from "../../src/protocol/message.ts";

const text = fc.constantFrom("", " \n", "words", "half \ud83d", "\ude00 half");
const id = fc.constantFrom("a", "b", "call_1", "bad id!", "");
const textBlock = text.map((value) => ({ type: "text", text: value }));
const callBlock = fc.record({ type: fc.constant("call"), id, name: fc.constant("Read"), input: fc.record({ text }) });
const thinking = text.map((value) => ({ type: "thinking", text: value }));
const message = fc.oneof(
  fc.record({ role: fc.constant("user"), id, content: fc.array(textBlock, { maxLength: 2 }) }),
  fc.record({ role: fc.constant("note"), id, text }),
  fc.record({
    role: fc.constant("assistant"),
    id,
    content: fc.array(fc.oneof(textBlock, callBlock, thinking), { maxLength: 3 }),
  }),
  fc.record({ role: fc.constant("tool"), id, callId: id, content: fc.array(textBlock, { maxLength: 2 }) }),
);
const history = fc.array(message, { maxLength: 14 });

test("any history is repaired into one that providers accept", () => {
  fc.assert(fc.property(history, (messages) => {
    const sent = repairHistory(messages);
    const ids = sent.flatMap((one) => one.role === "assistant" ? callsOf(one).map((made) => made.id) : []);
    expect(sent[0]?.role ?? "user").toBe("user");
    expect(new Set(ids).size).toBe(ids.length);
    expect(sent.filter(({ role }) => role === "tool").map(({ callId }) => callId)).toEqual(ids);
    expect(JSON.stringify(sent)).not.toMatch(/\\ud[89a-f]/);
    sent.forEach((one, index) => {
      expect(one.content.length).toBeGreaterThan(0);
      expect(one.content.filter((block) => block.type === "text" && !block.text.trim())).toEqual([]);
      if (one.role === "user") expect(sent[index + 1]?.role).not.toBe("user");
      if (one.role !== "assistant") return;
      callsOf(one).forEach((made, offset) => expect(sent[index + 1 + offset].callId).toBe(made.id));
    });
  }));
});

test("a new prompt leaves all that was sent before it as it was", () => {
  fc.assert(fc.property(history, (messages) => {
    const blocks = (of) => repairHistory(of).flatMap(({ role, content }) => content.map((block) => [role, block]));
    expect(blocks([...messages, userMessage("More.")]).slice(0, -1)).toEqual(blocks(messages));
  }));
});
