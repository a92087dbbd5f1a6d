// Times the first token of a real model for each agent: from the agent's start with the model unloaded, and on the
// second step. A relay passes each request to Ollama and notes its first token, then answers with a fixed Read call,
// so that every agent takes the same two steps.
//   bun bench/local-first-token.ts --ollama URL --model NAME [--pi COMMAND] [--opencode COMMAND] [--runs 3]
import { join } from "node:path";
import { setUpTask } from "../src/providers/trial/set-up.ts";
import { TASKS } from "../src/providers/trial/tasks.ts";
import { serveModel } from "../tests/support/model-server.ts";
import { AGENTS, environment, flags, scratch } from "./local-agents.ts";

const task = TASKS.find(({ name }) => name === "fix-operator");
const ollama = (path, body) =>
  fetch(flags.ollama + path, body && { method: "POST", body: JSON.stringify(body), timeout: false });

/** Asks for one token, so the reply ends when the first one would have come. */
async function firstToken({ path, body }) {
  const one = path === "/api/chat" ? { options: { ...body.options, num_predict: 1 } } : { max_tokens: 1 };
  const response = await ollama(path, { ...body, ...one, stream: false, stream_options: undefined });
  const reply = await response.json();
  if (!response.ok) throw new Error(JSON.stringify(reply));
  return { at: performance.now(), tokens: reply.prompt_eval_count ?? reply.usage.prompt_tokens };
}

async function measure(name) {
  const cwd = setUpTask(task, scratch);
  const steps = [];
  const relay = await serveModel(async (request) => {
    if (request.tools.length === 0) return undefined;
    steps.push(await firstToken(request));
    return steps.length === 1 ? { calls: [AGENTS[name].read(join(cwd, "calc.py"))] } : undefined;
  }, { routes: { "/api/show": (body) => ollama("/api/show", body) } });

  await ollama("/api/generate", { model: flags.model, keep_alive: 0 });
  while ((await (await ollama("/api/ps")).json()).models.length > 0) await Bun.sleep(100);
  const { command, prompt } = AGENTS[name];
  const env = { ...environment(name, relay.url), PWD: cwd };
  const startedAt = performance.now();
  const child = Bun.spawn([...command, ...prompt, task.prompt], {
    cwd,
    env,
    stdin: "ignore",
    stdout: "ignore",
    stderr: "pipe",
  });
  const said = await child.stderr.text();
  relay.close();
  if (steps.length !== 2) throw new Error(`${name} took ${steps.length} steps: ${said}`);
  return { tokens: steps[0].tokens, cold: steps[0].at - startedAt, second: steps[1].at - steps[0].at };
}

for (const name of Object.keys(AGENTS).filter((known) => AGENTS[known])) {
  const runs = [];
  for (let run = 0; run < Number(flags.runs); run++) runs.push(await measure(name));
  const best = (key) => (Math.min(...runs.map((run) => run[key])) / 1000).toFixed(2);
  console.log(`${name}: ${runs[0].tokens} prompt tokens, cold ${best("cold")} s, second step ${best("second")} s`);
}
