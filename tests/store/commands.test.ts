import { expect, setSystemTime, test } from "bun:test";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { openWithCommands } from "../support/commands.ts";
import { onTestEnd } from "../support/place.ts";
import { bash, call } from "../support/scripted-model.ts";

/** Runs one closed session for each prompt. */
async function earlier(s, ...prompts) {
  const ids = [];
  for (const prompt of prompts) {
    const session = await s.runtime.open();
    await session.prompt(prompt);
    await session.close();
    ids.push(session.id);
    await Bun.sleep(2);
  }
  return ids;
}

const idsOf = ({ data }) => data.map(({ id }) => id);

test("search wants every word, in any script and with any punctuation, and sees new turns", async () => {
  const s = await openWithCommands();
  const [first, second] = await earlier(s, "Fix the Café parser in foo_bar.ts", "解析器を修正 and the parser");
  const found = async (...words) => idsOf(await s.run("sessions search", ...words));
  expect(await found("pars")).toEqual([second, first]);
  expect(await found("cafe", "done")).toEqual([first]);
  expect(await found('foo_bar.ts"', "(*")).toEqual([first]);
  expect(await found("修正")).toEqual([second]);
  expect(await found('"parser the"')).toEqual([]);
  await s.session.prompt("A late parser");
  expect((await s.run("sessions search late")).data).toMatchObject([{ id: s.session.id, excerpt: "A late parser" }]);
  s.write("~/.sharpclaw/index-1.sqlite", "damaged ".repeat(999));
  expect(await found("parser")).toHaveLength(3);
});

test("deleting a session leaves none of its words on disk, and spares the others", async () => {
  const s = await openWithCommands({ replies: [bash("echo flamingo > f.txt")] });
  const [gone, kept] = await earlier(s, "flamingo", "heron");
  await s.run("sessions search flamingo");
  await s.run(`sessions rename ${gone.slice(0, 8)} old work`);
  await s.run("sessions delete", "old work");
  expect(idsOf(await s.run("sessions list"))).toEqual([kept]);
  const files = readdirSync(s.at("~/.sharpclaw"), { recursive: true }).map((name) => join(s.at("~/.sharpclaw"), name));
  expect(files.filter((file) => statSync(file).isFile() && readFileSync(file).includes("flamingo"))).toEqual([]);
});

test("old sessions stay until they are pruned, and pruning asks", async () => {
  const s = await openWithCommands();
  onTestEnd(() => setSystemTime());
  setSystemTime(Date.now() - 100 * 24 * 3600_000);
  const [old] = await earlier(s, "old");
  setSystemTime();
  const [recent] = await earlier(s, "recent");
  await expect(s.run("sessions prune")).rejects.toThrow("how old");
  await expect(s.run("sessions prune --older-than 3m")).rejects.toThrow("takes an age");
  await expect(s.run("sessions prune --older-than 90d")).rejects.toThrow("Nothing was deleted");
  expect(idsOf(await s.run("sessions prune --older-than 90d --dry-run"))).toEqual([old]);
  await s.run("sessions prune --older-than 90d --yes");
  expect(idsOf(await s.run("sessions list"))).toEqual([recent]);
});

test("usage adds up by day, model and project, and counts neither a fork nor a subagent twice", async () => {
  const agent = { ...call("Agent", { description: "Look", prompt: "Look around." }), costUsd: 1 };
  const s = await openWithCommands({ replies: [agent, { text: "Seen.", costUsd: 2 }, { text: "Done.", costUsd: 4 }] });
  await s.session.prompt("Go.");
  await s.run("sessions fork");
  const { data } = await s.run("usage");
  expect(data.total).toMatchObject({ calls: 3, output: 60, costUsd: 7, costKnown: true });
  expect([data.byDay.length, data.byModel[0].key, data.byProject[0].key]).toEqual([1, "test/scripted", s.cwd]);
  expect((await s.run("sessions list")).data).toHaveLength(2);
  await s.session.prompt("Unpriced.");
  const lines = (await s.run("usage")).text.split("\n");
  expect(lines[lines.indexOf(s.cwd) + 1]).toContain("$7.00+");
  expect(lines.filter(({ length }) => length > 78)).toEqual([]);
});

test("a JSON export goes on in another home, without its model or checkpoints", async () => {
  const s = await openWithCommands({
    replies: [call("Write", { file_path: "a.txt", content: "a" }), { text: "FIRST" }],
  });
  await s.session.prompt("Go.");
  await s.run("sessions export -o saved.json");
  await expect(s.run("sessions export -o saved.json")).rejects.toThrow("--force");
  const other = await openWithCommands({
    files: { "in.json": `\ufeff${s.read("saved.json").replaceAll("\n", "\r\n")}` },
  });
  expect((await other.run("sessions import in.json")).data.id).toBe(s.session.id);
  expect((await other.run("sessions import in.json")).data.forkedFrom).toBe(s.session.id);
  const { state } = await other.runtime.open({ resume: s.session.id });
  expect([state.messages, state.setup, state.changed]).toEqual([s.session.state.messages, undefined, []]);
  const log = s.at(`~/.sharpclaw/sessions/${s.session.id}/events.ndjson`);
  expect((await other.run("sessions import", log)).data.turns).toBe(1);
  const pretty = JSON.stringify(JSON.parse(s.read("saved.json")), null, 2);
  expect((await other.run("sessions import --data", pretty)).data.turns).toBe(1);
  const cutShort = s.read("saved.json").replace(/]}\n$/, "");
  for (const data of [cutShort, " ", "{", "null", '{"events":[{"type":"session"}]}']) {
    await expect(other.run("sessions import --data", data)).rejects.toThrow("--data");
  }
  expect((await other.run("sessions list --all")).data.filter(({ turns }) => turns > 0)).toHaveLength(4);
});

test("exports show the conversation, leave rewound turns out, and keep text as text", async () => {
  const s = await openWithCommands({
    replies: [bash("echo '```'"), { text: "**Bold** <script>" }, { text: "REGRET" }],
  });
  await s.session.prompt("</title><script>");
  await s.session.prompt("Second.");
  await s.run("rewind 2");
  const [html, markdown, replay] = await Promise.all(
    ["html", "md", "replay"].map(async (format) => (await s.run(`sessions export --format ${format}`)).text),
  );
  expect(html).toContain("<strong>Bold</strong> &lt;script&gt;");
  expect(html).not.toMatch(/<script|REGRET/);
  expect(markdown).toContain("````text\n```");
  expect(JSON.parse(replay).replies[0].calls[0].name).toBe("Bash");
});

test("a tenant can export and import, but cannot name a file", async () => {
  const s = await openWithCommands({ tenantId: "acme", files: { "in.json": "{}" } });
  await s.session.prompt("Go.");
  await expect(s.run("sessions export -o out.md")).rejects.toThrow("tenant");
  await expect(s.run("sessions import in.json")).rejects.toThrow("tenant");
  await s.run("sessions import --data", (await s.run("sessions export --format json")).text);
  expect((await s.run("sessions list")).data).toHaveLength(2);
});
