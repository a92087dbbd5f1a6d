import { describe } from "bun:test";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { Sandbox } from "../../src/sandbox/sandbox.ts";
import { openWithCommands } from "./commands.ts";
import { makePlace } from "./place.ts";
import { bash } from "./scripted-model.ts";

async function works(backend) {
  const root = mkdtempSync("/var/tmp/sharpclaw-test-");
  const env = { PATH: process.env.PATH };
  const sandbox = new Sandbox({
    root,
    userHome: root,
    env,
    backend,
    cacheFolder: root,
    asideFolder: root,
    report() {},
  });
  const lists = { writable: [], readOnly: [], hidden: [], hiddenPatterns: [], visible: [] };
  const status = await sandbox.status({ enabled: true, env, ...lists });
  await sandbox.close();
  rmSync(root, { recursive: true });
  return status.backend === backend;
}

const NAMES = process.platform === "linux" ? ["bubblewrap", "landlock"] : ["seatbelt"];
export const WORKS = Object.fromEntries(await Promise.all(NAMES.map(async (name) => [name, await works(name)])));

/** Declares tests once for each of this system's back ends. One that cannot start here is shown as skipped. */
export function onEachBackend(declare) {
  for (const backend of NAMES) describe.skipIf(!WORKS[backend])(backend, () => declare(backend));
}

/**
 * A session whose model does as it is told. `sh` runs a command in a turn of its own and gives what the model reads.
 * `script` runs it from a file, so that only the sandbox stands in its way. `approve` answers each question.
 */
export async function openShell({ backend, files, place = makePlace(files), settings = {}, approve, ...options } = {}) {
  const waiting = [];
  const questions = [];
  async function onQuestion(question) {
    questions.push(question);
    return await approve(question);
  }
  const scene = await openWithCommands({
    place,
    replies: () => waiting.shift(),
    verify: false,
    settings: JSON.stringify({ ...settings, sandbox: { backend, ...settings.sandbox } }),
    onQuestion: approve && onQuestion,
    ...options,
  });
  async function play(reply) {
    waiting.push(reply);
    await scene.session.prompt("Go on.");
    return scene.model.results().at(-1);
  }
  const sh = (command, more?) => play(bash(command, more));
  function script(text, more?) {
    place.write("~/script.sh", text);
    return sh("bash ~/script.sh", more);
  }
  /** Runs JavaScript in the sandbox. */
  function js(text, more?) {
    place.write("~/script.js", text);
    return script(`${process.execPath} ~/script.js`, more);
  }
  return { ...scene, play, sh, script, js, questions };
}

/** A `sleep` that no other process looks like, and a way to tell whether it runs. */
export function sleeper() {
  const seconds = `600.${process.pid}${Math.floor(Math.random() * 1e6)}`;
  function isRunning() {
    if (process.platform !== "linux") return Bun.spawnSync(["pgrep", "-f", `^sleep ${seconds}`]).success;
    return readdirSync("/proc").some((pid) => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${seconds}\0`;
      } catch {
        return false;
      }
    });
  }
  return { command: `sleep ${seconds}`, isRunning };
}
