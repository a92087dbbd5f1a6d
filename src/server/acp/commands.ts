import type { AvailableCommand } from "@agentclientprotocol/sdk";
import { wordsOf } from "../../platform/words.ts";
import type { SessionClient, SlashCommand } from "../../protocol/client.ts";

const groupOf = ({ name }: SlashCommand): string => name.split(" ")[0] ?? name;

/** An editor takes a command's name to be one word, so the operations of a group are offered as one command. */
export function toAvailable(commands: SlashCommand[]): AvailableCommand[] {
  return [...Map.groupBy(commands, groupOf)].map(([name, members]) => {
    const choices = members.map((member) => member.name.slice(name.length + 1)).filter(Boolean);
    const hint = choices.join(" | ") || members[0]?.usage;
    return { name, description: members[0]?.summary ?? "", input: hint ? { hint } : undefined };
  });
}

/** The words of a prompt that names an operation, such as `/undo`. A skill's name is an ordinary prompt. */
export async function operationIn(text: string, client: SessionClient): Promise<string[] | undefined> {
  if (!text.startsWith("/")) return undefined;
  const typed = wordsOf(text.slice(1));
  const named = (await client.slashCommands()).find((command) => groupOf(command) === typed[0]);
  if (named?.kind !== "operation") return undefined;
  // The user's shell reads the quotes of its own line.
  return named.name === "shell" ? ["shell", "--", text.replace(/^\S+\s*/, "")] : typed;
}
