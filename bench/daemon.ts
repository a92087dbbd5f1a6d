// Holds many sessions in one daemon: bun bench/daemon.ts [SESSIONS] [STEPS]. Linux only, for /proc.
import { ok, strictEqual } from "node:assert";
import { readFileSync } from "node:fs";
import { startDaemon } from "../tests/support/hosting.ts";
import { serveModel } from "../tests/support/model-server.ts";
import { cleanUp, makePlace, until } from "../tests/support/place.ts";
import { call } from "../tests/support/scripted-model.ts";
import { range } from "./numbers.ts";

const [count = 200, steps = 20] = process.argv.slice(2).map(Number);
const source = (owner: number, step: number): string =>
  range(20).map((row) => `export const value${step}_${row} = compute(${row}, "owner-${owner}");\n`).join("");
const owners = (text: string): string => [...new Set(text.match(/owner-\d+/g))].join();

const files = range(count).flatMap((owner) =>
  range(steps).map((step) => [`p${owner}/f${step}.ts`, source(owner, step)])
);
const place = makePlace(Object.fromEntries(files), { git: false });
// No session gets its first reply until all have asked, so that all are in mid-turn together.
const allAsked = Promise.withResolvers();
const model = await serveModel(async ({ results, raw }, number) => {
  if (number === count - 1) allAsked.resolve();
  await allAsked.promise;
  model.requests[number] = undefined;
  return results.length < steps ? call("Read", { file_path: `f${results.length}.ts` }) : { text: owners(raw) };
});

try {
  const { client, child, done } = await startDaemon(place, { env: model.env });
  const startedAt = performance.now();
  const sessions = await Promise.all(
    range(count).map(async (owner) => {
      const { id: session, cwd } = await client.call("sessions.open", { options: { cwd: place.at(`p${owner}`) } });
      const heard = [];
      client.stream("sessions.events", { session }, (event) => event.seq && heard.push(event)).catch(() => {});
      const { answer } = await client.call("sessions.prompt", { session, content: `I am owner-${owner}.` });
      strictEqual(answer, `owner-${owner}`);
      await until(() => heard.at(-1)?.type === "turn_end");
      ok(heard.every(({ seq }, index) => seq === index + 1), "an event was lost");
      strictEqual(owners(JSON.stringify(heard)), `owner-${owner}`);
      return { resume: session, cwd, events: heard.length };
    }),
  );
  const seconds = (performance.now() - startedAt) / 1000;
  const peakKib = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1]);
  child.kill("SIGKILL");
  await done;

  const again = (await startDaemon(place, { env: model.env })).client;
  await Promise.all(sessions.map(async ({ resume, cwd, events }, owner) => {
    strictEqual((await again.call("sessions.open", { options: { resume, cwd } })).seq, events);
    strictEqual((await again.call("sessions.prompt", { session: resume, content: "Who?" })).answer, `owner-${owner}`);
  }));
  const events = sessions.reduce((sum, session) => sum + session.events, 0);
  console.log(`${count} sessions of ${steps} reads: ${seconds.toFixed(1)} s, peak ${Math.round(peakKib / 1024)} MiB`);
  console.log(`${events} logged events, none lost or crossed; all ${count} sessions resumed after SIGKILL`);
} finally {
  await cleanUp();
}
