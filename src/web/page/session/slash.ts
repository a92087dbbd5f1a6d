import { shellOperation, slashName, wordsOf } from "../../../platform/words.ts";
import type { CommandOutput, SlashCommand } from "../../../protocol/client.ts";
import { modeNamed } from "../../../protocol/permission.ts";
import { get } from "../state/api.ts";
import type { Feed } from "../state/feed.ts";
import { go, newLink } from "../state/route.ts";

/** Commands of the page itself. */
const OWN: (SlashCommand & { run(feed: Feed, argument?: string): Promise<void> })[] = [
  { name: "clear", summary: "start a new session", kind: "operation", run: async ({ cwd }) => go(newLink(cwd)) },
  {
    name: "model",
    summary: "choose the model",
    usage: "<model>",
    kind: "operation",
    async run(feed, model): Promise<void> {
      if (!model) throw new Error("Name a model, as in /model ollama/qwen3, or pick one below the message box.");
      await feed.send({ type: "configure", model });
    },
  },
  {
    name: "mode",
    summary: "choose what may happen without asking",
    usage: "<mode>",
    kind: "operation",
    run: async (feed, name = "") => feed.send({ type: "configure", mode: modeNamed(name) }),
  },
];

export async function slashCommands(feed: Feed): Promise<SlashCommand[]> {
  await feed.open();
  return [...OWN, ...await get<SlashCommand[]>(`sessions/${feed.id}/commands`)];
}

/** Runs a `/command` or a `!command`. A skill is a message to the model, like any other text. */
export async function runSlash(text: string, feed: Feed): Promise<CommandOutput | "message" | undefined> {
  const shell = shellOperation(text);
  if (shell) return feed.run(shell);
  const name = slashName(text);
  if (!name) return "message";
  const args = wordsOf(text).slice(1);
  const own = OWN.find((command) => command.name === name);
  if (own) return void await own.run(feed, args[0]);
  const found = (await slashCommands(feed)).find((command) => command.name.split(" ")[0] === name);
  if (!found) throw new Error(`There is no command /${name}. Type / to see them all.`);
  if (found.kind === "skill") return "message";
  const output = await feed.run([name, ...args]);
  return args.includes("--json")
    ? { ...output, text: JSON.stringify(output.data, null, 2), format: undefined }
    : output;
}
