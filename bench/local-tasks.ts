// Gives a real model the tasks of `models test`: with the help for small models, without it, and through pi.
//   bun bench/local-tasks.ts --ollama URL --model NAME [--pi COMMAND] [--runs 3]
// pi has no sandbox, so it runs under bubblewrap. It shares the network, so run this in a namespace with no way out.
import { setUpTask } from "../src/providers/trial/set-up.ts";
import { TASKS } from "../src/providers/trial/tasks.ts";
import { AGENTS, environment, flags, scratch } from "./local-agents.ts";

const SECONDS = 60;

async function throughSharpclaw(...more) {
  const command = [...AGENTS.sharpclaw.command, "models", "test", "--json", "--timeout", `${SECONDS}`, ...more];
  const child = Bun.spawn(command, { cwd: scratch, env: environment("sharpclaw", flags.ollama), stdin: "ignore" });
  const output = await child.stdout.text();
  if (await child.exited !== 0) return "refused";
  const { results } = JSON.parse(output);
  return results.map(({ task, solved, steps, seconds }) => ({ task, solved, steps, seconds }));
}

async function throughPi() {
  const env = environment("pi", flags.ollama);
  const results = [];
  for (const task of TASKS) {
    const cwd = setUpTask(task, scratch);
    const confined = async (command) => {
      const mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--tmpfs", "/tmp", "--bind", cwd, cwd];
      const wrapper = ["bwrap", ...mounts, "--bind", env.HOME, env.HOME, "--unshare-pid", "--proc", "/proc"];
      const options = { cwd, env, stdin: "ignore", stderr: "ignore", timeout: SECONDS * 1000 };
      const child = Bun.spawn([...wrapper, "--cap-drop", "ALL", "--die-with-parent", ...command], options);
      return { output: await child.stdout.text(), code: await child.exited };
    };
    const startedAt = performance.now();
    const { output } = await confined([...AGENTS.pi.command, "--mode", "json", "-p", task.prompt]);
    if (output.includes("does not support tools")) return "refused";
    const seconds = (performance.now() - startedAt) / 1000;
    const steps = output.split('"type":"turn_end"').length - 1;
    results.push({ task: task.name, solved: (await confined(["bash", "-c", task.check])).code === 0, steps, seconds });
  }
  return results;
}

const ways = {
  "sharpclaw": throughSharpclaw,
  "sharpclaw --unaided": () => throughSharpclaw("--unaided"),
  ...AGENTS.pi && { pi: throughPi },
};
for (let run = 1; run <= Number(flags.runs); run++) {
  for (const [name, attempt] of Object.entries(ways)) {
    const results = await attempt();
    if (results === "refused") {
      console.log(`run ${run}  ${name}: no task could start`);
      continue;
    }
    const solved = results.filter((result) => result.solved).map(({ task }) => task);
    const sum = (key) => Math.round(results.reduce((total, result) => total + result[key], 0));
    const effort = `${sum("steps")} steps, ${sum("seconds")} s`;
    console.log(`run ${run}  ${name}: ${solved.length} of ${results.length} solved, ${effort}  ${solved.join(" ")}`);
  }
}
