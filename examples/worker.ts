// Takes jobs from stdin, one `{ "cwd", "prompt" }` to a line, runs four at a time, and prints a line for each.
import { createRuntime } from "sharpclaw";

await using runtime = createRuntime({ hostId: "worker", maxTurns: 50, timeout: 600 });
const jobs = (await Bun.stdin.text()).split("\n").filter(Boolean).map((line) => JSON.parse(line));

async function work(): Promise<void> {
  for (let job = jobs.shift(); job; job = jobs.shift()) {
    await using session = await runtime.open({ cwd: job.cwd });
    const { answer, halt } = await session.prompt(job.prompt);
    console.log(JSON.stringify({ cwd: job.cwd, session: session.id, answer, error: halt?.message }));
  }
}

await Promise.all([work(), work(), work(), work()]);
