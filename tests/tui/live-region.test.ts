import { CURSOR_MARKER } from "@earendil-works/pi-tui/dist/tui.js";
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { LiveRegion } from "../../src/tui/screen/live-region.ts";
import { makeEmulator } from "../support/emulator.ts";

const row = (maxLength) => fc.string({ unit: fc.constantFrom(..."ab漢"), maxLength });

test("after any run of frames the terminal holds each finished row once, and then the last live rows", async () => {
  const frame = fc.record({ finished: fc.array(row(9), { maxLength: 9 }), live: fc.array(row(9), { maxLength: 6 }) });
  await fc.assert(
    fc.asyncProperty(fc.array(frame, { minLength: 1, maxLength: 8 }), async (frames) => {
      const emulator = makeEmulator(20, 6);
      const region = new LiveRegion();
      await emulator.write(frames.map(({ finished, live }) => region.frame(finished, live, 20)).join(""));
      const expected = [...frames.flatMap(({ finished }) => finished), ...frames.at(-1).live];
      expect(emulator.text()).toBe(expected.join("\n").trimEnd());
    }),
  );
});

test("a frame writes only the rows that changed, and nothing if none did", () => {
  const region = new LiveRegion();
  region.frame([], ["steady", "old"], 20);
  const bytes = region.frame([], ["steady", "new"], 20);
  expect(bytes).toContain("new");
  expect(bytes).not.toContain("steady");
  expect(region.frame([], ["steady", "new"], 20)).toBe("");
});

test("the cursor stands at the caret, past wide characters", async () => {
  const emulator = makeEmulator(20, 6);
  await emulator.write(new LiveRegion().frame([], ["top", `한글${CURSOR_MARKER}x`, "status"], 20));
  expect(emulator.cursor()).toEqual({ line: "한글x", column: 4 });
});

test("rows that a narrower terminal has rewrapped are erased, and those above them stay", async () => {
  const emulator = makeEmulator(40, 10);
  const region = new LiveRegion();
  await emulator.write(region.frame(["kept"], ["w".repeat(40), "x".repeat(25), `>${CURSOR_MARKER}`], 40));
  emulator.terminal.resize(15, 10);
  await emulator.write(region.frame([], ["narrow", `>${CURSOR_MARKER}`], 15));
  expect(emulator.text()).toBe("kept\nnarrow\n>");
});
