import { expect } from "bun:test";
import { serveModel } from "../support/model-server.ts";
import { bash, call } from "../support/scripted-model.ts";

/** Runs a command in a place's workspace, with its clean environment. */
export async function run(place, argv, { env, cwd = place.cwd, stdin = "" } = {}) {
  const child = Bun.spawn(argv, { cwd, env: { ...place.env, ...env }, stdin: Buffer.from(stdin), stderr: "pipe" });
  const [code, stdout, stderr] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()]);
  return { code, stdout, stderr };
}

/** Expects a program, given a prompt as its last argument, to search, edit and run a command in the sandbox. */
export async function expectMainJob(place, argv, env = {}) {
  place.write("greeting.txt", "helo\n");
  // Bun loads these from the working folder unless it is told not to.
  place.write(".env", "PLANTED=leaked\n");
  place.write("bunfig.toml", 'preload = ["./preload.js"]\n');
  place.write("preload.js", 'require("node:fs").writeFileSync("preloaded", "");\n');
  const model = await serveModel([
    call("Grep", { pattern: "helo" }),
    call("Read", { file_path: "greeting.txt" }),
    call("Edit", { file_path: "greeting.txt", old_string: "helo", new_string: "hello" }),
    bash('read -r word <greeting.txt; echo "$word-$PLANTED."; echo >~/escaped'),
    { text: "Fixed." },
  ]);
  const result = await run(place, [...argv, "Fix the greeting."], { env: { ...env, ...model.env } });
  expect(result).toMatchObject({ code: 0, stdout: "Fixed.\n" });
  expect(model.results()[0]).toContain("greeting.txt");
  expect(model.results()[3]).toContain("hello-.");
  expect([place.exists("~/escaped"), place.exists("preloaded")]).toEqual([false, false]);
}
