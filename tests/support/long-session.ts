import { folderStore } from "../../src/store/folder-store.ts";
import { Library } from "../../src/store/library.ts";

const STAGES = ["budget", "snip", "microcompact", "collapse", "summarise"];
const CODE = "export function parse(text: string) {\n  return text.split(/\\s+/).map(Number); // one to a word\n}";

/** Stores a session of ten messages a turn, with prose, code, tool output and diffs. Returns its id. */
export async function storeSession(
  place,
  { turns, title = "Fix the parser", cwd = place.cwd, at = Date.now(), ...more },
) {
  const { model = "anthropic/scripted" } = more;
  const root = place.at("~/.sharpclaw");
  const log = await new Library(folderStore(`${root}/sessions`, "fileSystem"), root, {}, true).create(
    crypto.randomUUID(),
  );
  let seq = 0;
  let tokens = 4000;
  let compactions = 0;
  const add = (event, ms = 0) => log.append({ seq: ++seq, ...event, at: at += ms });
  const say = (role, fields, ms) => add({ type: "message", message: { role, id: `m${seq}`, ...fields } }, ms);
  const text = (said) => ({ type: "text", text: said });
  function reply(...content) {
    if ((tokens += 500 + seq * 7919 % 2500) > 100_000) {
      const stage = compactions++ % STAGES.length;
      const sizes = { tokensBefore: tokens, tokensAfter: tokens -= 14_000 * (stage + 1) };
      add({ type: "compaction", stage: STAGES[stage], ...sizes, rewrites: [] });
    }
    const usage = { input: tokens >> 3, output: 900, cacheRead: tokens - (tokens >> 3), cacheWrite: 0 };
    const ms = 1200 + seq * 613 % 3000;
    add({ type: "step", purpose: "step", model, stop: "end", usage, costUsd: tokens / 2e6, ms, firstTokenMs: 600 }, ms);
    say("assistant", { model, content });
  }

  at -= turns * 30_000;
  add({ type: "session", version: 1, id: log.id, cwd });
  add({ type: "setup", model, window: 128_000, system: "", tools: [] });
  for (let turn = 1; turn <= turns; turn++) {
    const prompt = turn === 1 ? title : `Go on with part ${turn}`;
    add({ type: "turn_start", turn, prompt });
    say("user", { content: [text(prompt)] });
    for (const name of ["Grep", "Read", "Edit", "Bash"]) {
      const callId = `call-${seq}`;
      const patch = `--- a.ts\n+++ a.ts\n@@ -1,1 +1,3 @@\n-// part ${turn}\n${CODE.replace(/^/gm, "+")}\n`;
      const display = name === "Edit" ? { kind: "diff", path: "a.ts", patch } : undefined;
      reply(text(`Next I use **${name}** on \`a.ts\`.`), { type: "call", id: callId, name, input: { path: "a.ts" } });
      const content = [text(`${CODE}\n`.repeat(15))];
      say("tool", { callId, name, title: "a.ts", content, display }, name === "Bash" ? 3500 : 60);
    }
    reply(
      text(
        `## Result\n\n- It reads *every* word\n- It keeps order\n\n\`\`\`ts\n${CODE}\n\`\`\`\n\nPart ${turn} is done.`,
      ),
    );
    add({ type: "turn_end", turn, answer: "" });
  }
  await log.close();
  return log.id;
}
