import { expect, test } from "bun:test";
import { runProcess } from "../../src/platform/processes.ts";
import { until } from "../support/place.ts";
import { sleeper } from "../support/shell.ts";

const options = { cwd: "/", env: { PATH: process.env.PATH } };

test("a program gets its input, and its output is capped", async () => {
  const result = await runProcess(["sh", "-c", "cat; echo no >&2; exit 3"], {
    ...options,
    input: "abcdef",
    maxBytes: 4,
  });
  expect(result).toEqual({ code: 3, stdout: "abcd", stderr: "no\n", timedOut: false });
});

test("a time-out is reported", async () => {
  expect(await runProcess(["sleep", "600"], { ...options, timeoutMs: 10 })).toMatchObject({
    code: 143,
    timedOut: true,
  });
});

test("the signal ends what the program started", async () => {
  const { command, isRunning } = sleeper();
  const stop = new AbortController();
  const done = runProcess(["sh", "-c", `(${command} &); sleep 600`], { ...options, signal: stop.signal });
  await until(isRunning);
  stop.abort();
  expect((await done).timedOut).toBe(false);
  expect(isRunning()).toBe(false);
});
