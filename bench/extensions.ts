// What skills and hooks add to a run: bun bench/extensions.ts [RUNS]. Times are from the start to the first request.
import { strictEqual } from "node:assert";
import { serveModel } from "../tests/support/model-server.ts";
import { cleanUp, makePlace } from "../tests/support/place.ts";

const runs = Number(process.argv[2] ?? 25);
const TOPICS = ["release", "migration", "invoice", "dashboard", "translation", "benchmark", "incident"];

function skills(count: number): Record<string, string> {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => {
    const name = `${TOPICS[index % TOPICS.length]}-${index}`;
    const description = `Prepares ${name} in the way that this team does. Use when the user asks for it, mentions ` +
      `ticket ${index}, or wants the checklist that goes with it reviewed before anything is sent out.`;
    const body = "Read the checklist, and do each step in order.\n".repeat(100);
    return [
      `.claude/skills/${name}/SKILL.md`,
      `---\nname: ${name}\ndescription: ${description}\nallowed-tools: Read\n---\n${body}`,
    ];
  }));
}

const hooked = (event: string) => ({
  "~/.claude/settings.json": { hooks: { [event]: [{ hooks: [{ command: "true" }] }] } },
});
const CASES = {
  "nothing": {},
  "30 skills": skills(30),
  "300 skills": skills(300),
  "1,000 skills": skills(1000),
  "3,000 skills": skills(3000),
  "a hook that does not fire": hooked("PreToolUse"),
  "a hook that runs true": hooked("UserPromptSubmit"),
};

try {
  const model = await serveModel(() => ({ text: "DONE" }));
  const cases = Object.entries(CASES).map(([name, files]) => ({
    name,
    place: makePlace(files),
    best: Infinity,
    tokens: 0,
  }));
  // Interleaved, so that other load on the machine hits all alike.
  for (let run = 0; run < runs; run++) {
    for (const measured of cases) {
      const startedAt = performance.now();
      const { code, stderr } = await measured.place.cli(["-p", "Check the invoice for March"], { env: model.env });
      strictEqual(code, 0, stderr);
      const { at, raw } = model.requests.pop();
      measured.best = Math.min(measured.best, at - startedAt);
      measured.tokens = Math.round(raw.length / 4);
    }
  }
  const [base] = cases;
  console.table(cases.map(({ name, best, tokens }) => (
    { name, ms: best.toFixed(1), "more ms": (best - base.best).toFixed(1), "more tokens": tokens - base.tokens }
  )));
} finally {
  await cleanUp();
}
