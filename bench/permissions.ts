// Times loading settings and judging calls: bun bench/permissions.ts
import { Masker } from "../src/permissions/masker.ts";
import { Policy } from "../src/permissions/policy.ts";
import { sampleCall } from "../src/permissions/sample-call.ts";
import { locate } from "../src/runtime/site.ts";
import { cleanUp, makePlace } from "../tests/support/place.ts";
import { median, range } from "./numbers.ts";

async function report(name: string, rounds: number, work: () => unknown): Promise<void> {
  const times: number[] = [];
  for (let round = 0; round < rounds; round++) {
    const startedAt = performance.now();
    await work();
    times.push(performance.now() - startedAt);
  }
  console.log(`${name.padEnd(48)}${(median(times) * 1000).toFixed(0).padStart(8)} µs`);
}

try {
  for (const count of [100, 1000]) {
    const allow = range(count * 0.9).map((index) => `Bash(tool${index} run:*)`);
    const deny = range(count * 0.05).flatMap((index) => [`Bash(bad${index}:*)`, `Read(./private${index}/**)`]);
    const { cwd, env } = makePlace({ ".claude/settings.json": { permissions: { allow, deny } }, "src/a.ts": "" });
    const { trust } = locate({ cwd, env }).config;
    trust.grant(trust.waiting());
    await report(`${count} rules: load, with trust`, 101, () => locate({ cwd, env }));
    const policy = new Policy(locate({ cwd, env }), async () => ({ backend: "bubblewrap" }));
    const judge = (text: string): () => unknown => {
      // The last line that was parsed is remembered, so two take turns.
      const calls = [text, text.replace(/^Bash\(/, "Bash( ")].map((each) => sampleCall(each, policy.territory));
      return () => policy.assess(calls.reverse()[0]);
    };
    for (const text of ["Read(src/a.ts)", "Write(src/new.ts)", "Bash(npm test 2>&1 | tail -20)"]) {
      await report(`${count} rules: ${text}`, 2001, judge(text));
    }
    await report(`${count} rules: a line of 100 commands`, 21, judge(`Bash(${"git add a && ".repeat(99)}ls)`));
    await report(`${count} rules: a line of 1,000 commands`, 5, judge(`Bash(${"git add a && ".repeat(999)}ls)`));
  }
  const secrets = Object.fromEntries(range(20).map((index) => [`KEY_${index}`, crypto.randomUUID()]));
  const masker = new Masker(secrets, () => ({}), []);
  const output = "ok 1 - the parser reads a line of ordinary test output\n".repeat(550);
  await report("masking 20 secrets in 30 kB", 501, () => masker.mask(output));
} finally {
  await cleanUp();
}
