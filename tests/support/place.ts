import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const BINARY = join(import.meta.dir, "../../dist/sharpclaw");

const cleanUps = [];

/** Runs when the current test ends, last one first. */
export function onTestEnd(action) {
  cleanUps.push(action);
}

/** The preload calls this after each test. A benchmark calls it itself. */
export async function cleanUp() {
  for (const next of cleanUps.splice(0).reverse()) await next();
}

/**
 * A scratch home and a workspace holding `files`. A path that starts with `~/` is in the home, and an object is
 * written as JSON. It lies outside /tmp, which the sandbox replaces.
 */
export function makePlace(files = {}, { git: withGit = true } = {}) {
  const root = realpathSync(mkdtempSync("/var/tmp/sharpclaw-test-"));
  const home = join(root, "home");
  const cwd = join(root, "work");
  const env = { PATH: process.env.PATH, HOME: home, LANG: "C.UTF-8", OLLAMA_HOST: "127.0.0.1:1" };
  onTestEnd(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));

  const at = (path) => path.startsWith("~/") ? join(home, path.slice(2)) : join(cwd, path);
  function write(path, content, mode?) {
    mkdirSync(dirname(at(path)), { recursive: true });
    const isData = typeof content !== "string" && !(content instanceof Uint8Array);
    writeFileSync(at(path), isData ? JSON.stringify(content) : content, { mode });
  }
  const git = (...args) => execFileSync("git", args, { cwd, env, encoding: "utf8" });

  /** Starts the compiled binary with a clean environment. `stdin` is text to pipe in, or "pipe" to keep it open. */
  function start(args, options = {}) {
    const child = Bun.spawn([...options.under ?? [], BINARY, ...args], {
      cwd: options.cwd ?? cwd,
      env: { ...env, ...options.env },
      stdin: options.stdin === undefined ? "ignore" : options.stdin === "pipe" ? "pipe" : Buffer.from(options.stdin),
      stderr: "pipe",
    });
    onTestEnd(() => (child.kill("SIGKILL"), child.exited));
    const seen = { stdout: "", stderr: "" };
    const collect = async (name) => {
      for await (const text of child[name].pipeThrough(new TextDecoderStream())) seen[name] += text;
    };
    const done = Promise.all([child.exited, collect("stdout"), collect("stderr")]).then(([code]) => ({
      code,
      ...seen,
    }));
    return { child, seen, done };
  }

  mkdirSync(cwd);
  write("~/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n");
  for (const [path, content] of Object.entries(files)) write(path, content);
  if (withGit) {
    git("init", "-q");
    git("add", "-A");
    git("commit", "-qm", "Start", "--allow-empty");
  }
  return {
    root,
    home,
    cwd,
    env,
    at,
    write,
    git,
    start,
    read: (path, encoding = "utf8") => readFileSync(at(path), encoding),
    exists: (path) => existsSync(at(path)),
    cli: (args, options?) => start(args, options).done,
  };
}

export async function until(condition, what = String(condition)) {
  for (let tries = 0; !await condition(); tries++) {
    if (tries > 1000) throw new Error(`Never happened: ${what}`);
    await Bun.sleep(20);
  }
}
