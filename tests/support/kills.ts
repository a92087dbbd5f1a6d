import { deepStrictEqual, ok, strictEqual } from "node:assert";
import { readdirSync } from "node:fs";
import { folderStore } from "../../src/store/folder-store.ts";
import { makePlace } from "./place.ts";

const STEPS = 40;
const KILLS_PER_SESSION = 10;

/** Kills the binary at random moments of a run that writes files, and checks the log and a resume after each. */
export async function killAtRandom(kind, kills, random = Math.random) {
  const place = makePlace({ "~/done.json": { window: 1e8, replies: [{ text: "RESUMED" }] } }, { git: false });
  const store = folderStore(place.at("~/.sharpclaw/sessions"), kind);
  const flags = (script) => ["-p", "Go.", "--model", `replay/${place.at(script)}`, "--session-store", kind];
  const tally = { kills: 0, midTurn: 0, events: 0 };
  let id;
  let known = [];
  let fullMs;

  for (let round = 0; tally.kills < kills; round++) {
    if (round % KILLS_PER_SESSION === 0) [id, known] = [crypto.randomUUID(), []];
    const mark = (step) => `file-${round}-${step}.txt`;
    const replies = Array.from({ length: STEPS }, (_, step) => ({
      calls: [{ name: "Write", input: { file_path: mark(step), content: "é".repeat(step % 8 === 0 ? 40_000 : 40) } }],
    }));
    place.write("~/work.json", { window: 1e8, replies: [...replies, { text: "Written." }] });
    const which = () => [known.length > 0 ? "--resume" : "--session-id", id];
    const startedAt = performance.now();
    const { child, done } = place.start([...flags("~/work.json"), ...which(), "--output-format", "stream-json"]);
    const timer = fullMs && setTimeout(() => child.kill("SIGKILL"), random() * fullMs);
    const { stdout, code } = await done;
    clearTimeout(timer);
    if (child.signalCode === "SIGKILL") tally.kills++;
    else {
      strictEqual(code, 0, stdout.slice(-500));
      fullMs = performance.now() - startedAt;
    }

    const events = await Array.fromAsync(store.read(id));
    deepStrictEqual(events.slice(0, known.length), known, "earlier events changed");
    ok(events.every(({ seq }, index) => seq === index + 1), "the log has a gap");
    const logged = JSON.stringify(events.slice(known.length));
    const written = readdirSync(place.cwd).filter((name) => new RegExp(`^file-${round}-\\d+\\.txt$`).test(name));
    const announced = stdout.match(/file-\d+-\d+\.txt/g) ?? [];
    for (const name of [...written, ...announced]) ok(logged.includes(name), `${name} is not in the log`);
    if (events.length > known.length && events.at(-1).type !== "turn_end") tally.midTurn++;

    const previous = known.length;
    known = events;
    const resumed = await place.cli([...flags("~/done.json"), ...which()]);
    strictEqual(resumed.stdout, "RESUMED\n", resumed.stderr);
    known = await Array.fromAsync(store.read(id));
    tally.events += known.length - previous;
  }
  return tally;
}
