import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { readFileSync, rmSync, statSync } from "node:fs";
import { encodeFrame, readFrames } from "../../src/sandbox/helper/wire.ts";
import { Transcript } from "../../src/tools/shell/transcript.ts";
import { makePlace, until } from "../support/place.ts";
import { call } from "../support/scripted-model.ts";
import { onEachBackend, openShell, sleeper } from "../support/shell.ts";

const open = (options = {}) => openShell({ permissionMode: "dangerFullAccess", ...options });

const AWKWARD = [
  "cat <<'END'\n$HOME `x` \\n !1\nEND",
  "cat <<-END\n\tone $((1+1))\n\tEND",
  "echo {a,b}{1,2} # a comment",
  "echo one \\\n two",
  "echo out; echo err >&2; echo out >/dev/stdout; echo err >/dev/stderr",
  "yes | head -n 2",
  "diff <(echo a) <(echo b) | wc -l",
  "f() { echo \"$# $1\"; }; f 'a b'; echo $# $0",
  "shopt -s extglob\necho @(nothing|here)",
  "printf 'é世🎉\\n'",
  "trap 'echo bye' EXIT; echo hi",
  "set -euo pipefail; false | true || echo failed",
  "exec echo replaced",
  'for signal in INT QUIT TERM HUP; do (sh -c "ulimit -c 0; kill -$signal \\$\\$"; echo $?) 2>/dev/null; done',
  "ls /dev/fd/ | wc -l",
  "  echo spaced  \n\n",
];

test("awkward commands print what plain bash prints", async () => {
  const { sh, cwd, env } = await open();
  for (const command of AWKWARD) {
    const plain = Bun.spawnSync(["sh", "-c", 'bash -c "$1" 2>&1 | cat', "sh", command], { cwd, env });
    expect(await sh(command)).toBe(plain.stdout.toString().trimEnd());
  }
});

test("a command may be longer than the system's limit on an argument", async () => {
  const { sh } = await open();
  expect(await sh(`wc -c <<'END'\n${"x".repeat(200_000)}\nEND`)).toContain("200001");
});

test("the folder is kept, variables are not, and a folder that has gone is reported", async () => {
  const { sh, at, cwd, exists } = await open({ files: { "a b/keep": "" } });
  expect(await sh("cd 'a b'; X=1; false")).toBe("Exit code 1");
  expect(await sh("pwd; echo x$X")).toBe(`${at("a b")}\nx`);
  rmSync(at("a b"), { recursive: true });
  expect(await sh("touch stray")).toContain("no longer exists");
  expect(exists("stray")).toBe(false);
  expect(await sh("pwd")).toBe(cwd);
});

test("nothing waits for a keyboard", async () => {
  const { sh } = await open();
  expect(await sh("cat; read x </dev/tty; git commit --allow-empty")).toMatch(/tty: .*\n.*empty commit message/);
});

test("big output keeps its ends, and the file holds all of it with secrets masked", async () => {
  const secret = "sk-canary-0123456789abcdef";
  const { sh } = await open({ files: { ".env": `API_SECRET=${secret}\n` } });
  const result = await sh("seq 100000 110000; cat .env; seq 200000 210000");
  expect(result).toMatch(/^100000\n[^]*\n210000$/);
  expect(result.length).toBeLessThan(30_000);
  const saved = readFileSync(/\/\S+\.txt/.exec(result)[0], "utf8");
  expect(saved).toContain("110000\nAPI_SECRET=");
  expect(saved).not.toContain(secret);
});

test("the file of an endless printer is capped", async () => {
  const { sh } = await open();
  const result = await sh("yes 0123456789 | head -c 40000000; echo END");
  expect(result).toEndWith("END");
  expect(statSync(/\/\S+\.txt/.exec(result)[0]).size).toBe(16 * 1024 * 1024);
});

test("however output is cut into pieces, no part of a secret and no half character is shown or saved", () => {
  const { at } = makePlace({}, { git: false });
  const secret = "<<0123456789abcdef>>";
  const mask = (text) => text.replaceAll(secret, "[masked]");
  const shape = [fc.integer({ min: 1, max: 14_000 }), fc.integer({ min: 500, max: 70_000 }), fc.nat(30)];
  fc.assert(
    fc.property(...shape, (count, piece, shift) => {
      rmSync(at("out.txt"), { force: true });
      const text = "x".repeat(shift) + `${secret}🎉`.repeat(count);
      const bytes = Buffer.from(text);
      const transcript = new Transcript({ path: at("out.txt"), mask, room: { bytes: Infinity } });
      for (let start = 0; start < bytes.length; start += piece) transcript.add(bytes.subarray(start, start + piece));
      const shown = transcript.take();
      expect(shown).not.toMatch(/<<|>>|\ufffd/);
      expect(shown.isWellFormed()).toBe(true);
      expect(transcript.file ? readFileSync(transcript.file, "utf8") : shown).toBe(mask(text));
    }),
    { numRuns: 40 },
  );
});

test("frames survive any cutting of the stream", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.uint8Array()), fc.integer({ min: 1, max: 99 }), async (payloads, piece) => {
      const stream = Buffer.concat(payloads.map((bytes, id) => encodeFrame({ type: "output", id }, bytes)));
      async function* pieces() {
        for (let start = 0; start < stream.length; start += piece) yield stream.subarray(start, start + piece);
      }
      const frames = await Array.fromAsync(readFrames(pieces()));
      expect(frames.map(({ message, bytes }) => [message.id, ...bytes])).toEqual(payloads.map((it, id) => [id, ...it]));
    }),
  );
});

test("output is shown while the command runs, and cancelling keeps it", async () => {
  const { sh, session, ofType } = await open();
  const { command, isRunning } = sleeper();
  const done = sh(`echo early; ${command}`);
  await until(() => ofType("tool_output").some(({ text }) => text === "early\n") && isRunning());
  await session.send({ type: "cancel" });
  await done;
  expect(isRunning()).toBe(false);
  expect(ofType("message").at(-1).message.content[0].text).toBe("early\nStopped: the turn was cancelled.");
});

test("a job can be read, waited for, listed and stopped", async () => {
  const { sh, play, run, write, model } = await open();
  const { command, isRunning } = sleeper();
  const waits = "echo one; until [ -e go ]; do sleep 0.01; done; echo two; exit 4";
  expect(await sh(waits, { run_in_background: true })).toContain("job1");
  await until(async () => (await run("jobs show job1")).text === "one\n");
  expect(await play(call("TaskOutput", { task_id: "job1" }))).toBe("one\njob1: running");
  write("go", "");
  expect(await play(call("TaskOutput", { task_id: "job1", block: true }))).toBe("two\njob1: exited with code 4");

  await sh(command, { run_in_background: true });
  await until(isRunning);
  expect((await run("jobs")).text).toMatch(/job1 +exited with code 4.*\njob2 +running/);
  await run("jobs stop job2");
  expect(isRunning()).toBe(false);
  expect(await play(call("TaskStop", { task_id: "job9" }))).toContain("job1, job2");
  expect(JSON.stringify(model.requests.at(-1).messages)).toContain("stopped. TaskOutput has its output");
});

function leavesNothingBehind(options) {
  test("a time-out ends a command that ignores TERM, with the daemon that it started", async () => {
    const { sh } = await openShell(options);
    const [child, daemon] = [sleeper(), sleeper()];
    const escape = process.platform === "linux" ? "env -i setsid" : "";
    const line = `(${escape} ${daemon.command} >/dev/null 2>&1 &); trap '' TERM; echo partial; ${child.command}`;
    expect(await sh(line, { timeout: 300 })).toMatch(/^partial\nTimed out after 300 ms/);
    expect([child.isRunning(), daemon.isRunning()]).toEqual([false, false]);
  });

  test("what a command leaves running becomes a job, which ends alone or with the session", async () => {
    const { sh, play, session, notices } = await openShell(options);
    const [first, second] = [sleeper(), sleeper()];
    expect(await sh(`${first.command} & echo left`)).toMatch(/^left\n.*job1/);
    await sh(`nohup ${second.command} >/dev/null 2>&1 &`);
    await until(() => first.isRunning() && second.isRunning());
    await play(call("TaskStop", { task_id: "job1" }));
    expect([first.isRunning(), second.isRunning()]).toEqual([false, true]);
    await session.close();
    expect(second.isRunning()).toBe(false);
    expect(notices()).toContain("Stopped job2");
  });

  test("a command that kills its supervisor leaves nothing, and the next one runs", async () => {
    const { sh } = await openShell(options);
    const { command, isRunning } = sleeper();
    expect(await sh(`${command} & kill -9 $PPID; wait`)).toContain("The sandbox ended");
    expect(isRunning()).toBe(false);
    expect(await sh("echo again")).toBe("again");
  });
}

describe("with no sandbox", () => leavesNothingBehind({ permissionMode: "dangerFullAccess" }));
onEachBackend((backend) => leavesNothingBehind({ backend }));
