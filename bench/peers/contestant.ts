// One agent in a scratch home and workspace, with a scripted model of its own.
import { join } from "node:path";
import { killAll, readProc } from "../../src/platform/processes.ts";
import { within } from "../../src/platform/timers.ts";
import { serveModel } from "../../tests/support/model-server.ts";
import { makePlace, onTestEnd } from "../../tests/support/place.ts";

const PROMPT = "Take the next steps.";
const LAST_WORD = "COMPLETE";
const TASK_LIMIT_MS = 300_000;
const KEY_LIMIT_MS = 30_000;
/** A letter that no agent draws by itself. */
const KEY = "Ж";
/** The flag of termios. */
const ECHO = 0o10;
/** What a terminal says when asked for the cursor's place and for its kind. Some agents wait to hear it. */
const TERMINAL_ANSWERS = { "\x1b[6n": "\x1b[1;1R", "\x1b[c": "\x1b[?62c" };

/** Resolves once the agent has done one unmeasured task, so that no figure includes its first-run work. */
export async function prepare(agent, files = {}) {
  const place = makePlace({ "README.md": "# A project\n", ...files });
  let replies = [];
  // A request with no tools is a side call, such as for a title.
  const script = ({ tools }) => tools.length === 0 ? { text: "A title" } : replies[1] ? replies.shift() : replies[0];
  const model = await serveModel(script, { dialect: agent.dialect });
  const env = { ...place.env, PWD: place.cwd, SHELL: "/bin/bash", ...agent.configure?.(place, model) };
  // Some agents leave a server behind, which would slow the next one down.
  onTestEnd(() => killAll(({ pid }) => readProc(`${pid}/environ`).includes(`HOME=${place.home}\0`)));

  async function run(command) {
    const [report, output] = [join(place.root, "stopwatch.json"), { stdout: "pipe", stderr: "pipe" }];
    const stopwatch = [process.execPath, join(import.meta.dir, "stopwatch.ts"), report];
    const child = Bun.spawn([...stopwatch, ...command], { cwd: place.cwd, env, ...output });
    const ended = await within(TASK_LIMIT_MS, Promise.all([child.exited, child.stdout.text(), child.stderr.text()]));
    if (!ended) throw new Error(`it was still running after ${TASK_LIMIT_MS / 1000} s`);
    const [code, stdout, stderr] = ended;
    if (code !== 0) throw new Error(`it exited with ${code}: ${(stderr || stdout).trim().slice(-400)}`);
    return { ...await Bun.file(report).json(), stdout };
  }

  /** Has the agent make these calls, one a step. It throws unless `proof` reached the model and the answer the user. */
  async function perform(calls, { command = agent.task, answer = "", proof = PROMPT } = {}) {
    const last = { text: answer + LAST_WORD, chunk: 4, calls: agent.lastCalls };
    replies = [...calls.map((call) => ({ calls: [call] })), last];
    const earlier = model.requests.length;
    const { startedAt, ms, mib, stdout } = await run(command(PROMPT));
    const requests = model.requests.slice(earlier).filter(({ tools }) => tools.length > 0);
    if (requests.length <= calls.length) throw new Error(`it stopped after ${requests.length} requests`);
    if (!requests.at(-1).raw.includes(proof)) throw new Error(`its last request lacks "${proof}"`);
    if (!stdout.includes(LAST_WORD)) throw new Error("it did not print the answer");
    return {
      ms,
      mib,
      requests,
      firstRequestMs: performance.timeOrigin + requests[0].arrivedAt - startedAt,
      stepMs: calls.map((_, step) => requests[step + 1].arrivedAt - requests[step].answeredAt),
    };
  }

  /** Opens the terminal interface and presses a key every 5 ms, until the agent draws it. */
  async function firstKeyMs() {
    const shown = Promise.withResolvers();
    const decoder = new TextDecoder();
    await using terminal = new Bun.Terminal({
      cols: 100,
      rows: 30,
      data(_terminal, bytes) {
        const text = decoder.decode(bytes, { stream: true });
        if (text.includes(KEY)) shown.resolve(performance.now());
        for (const [asked, answer] of Object.entries(TERMINAL_ANSWERS)) {
          if (text.includes(asked)) terminal.write(answer);
        }
      },
    });
    // Or else the terminal would echo the key itself.
    terminal.localFlags &= ~ECHO;
    const startedAt = performance.now();
    Bun.spawn(agent.terminal, { cwd: place.cwd, env: { ...env, TERM: "xterm-256color" }, terminal });
    const pressing = setInterval(() => terminal.write(KEY), 5);
    const shownAt = await within(KEY_LIMIT_MS, shown.promise);
    clearInterval(pressing);
    if (!shownAt) throw new Error(`it showed no key in ${KEY_LIMIT_MS / 1000} s`);
    return shownAt - startedAt;
  }

  if (agent.logIn) await run(agent.logIn(model));
  await perform([]);
  return { place, perform, firstKeyMs };
}
