import type { SlashCommand } from "../../protocol/client.ts";
import { label, pad } from "./layout.ts";
import { accent, bold } from "./style.ts";

const KEYS: [key: string, meaning: string][] = [
  ["Enter", "send; during a turn, steer it"],
  ["Tab", "complete; during a turn, queue for the next"],
  ["Ctrl+J, Shift+Enter", "a new line"],
  ["Esc", "stop the turn"],
  ["Ctrl+C", "stop the turn or clear the draft; twice, exit"],
  ["Shift+Tab", "the next mode"],
  ["Up, Ctrl+R", "earlier prompts, and a search of them"],
  ["Ctrl+O", "show all of what was last shortened"],
  ["Ctrl+G", "write the draft in $EDITOR"],
  ["@path", "name a file, or attach an image"],
  ["!command", "run it yourself; the model sees the output"],
];

const NAME_COLUMN = 21;

export function helpRows(commands: readonly SlashCommand[], width: number): string[] {
  const section = (title: string, rows: string[][]): string[] =>
    rows.length === 0 ? [] : [
      "",
      bold(title),
      ...rows.map(([name = "", meaning = ""]) => {
        const start = `  ${accent(pad(label(name, width - 2), NAME_COLUMN))} `;
        return start + label(meaning, Math.max(20, width - Bun.stringWidth(start)));
      }),
    ];
  const groups = Map.groupBy(commands.filter(({ kind }) => kind === "operation"), ({ name }) => name.split(" ")[0]);
  const operations = [...groups].map(([group, members]) =>
    members.length === 1
      ? [`/${members[0]?.name.replace(/ list$/, "")}`, members[0]?.summary ?? ""]
      : [`/${group}`, members.map(({ name }) => name.split(" ")[1]).join(", ")]
  );
  const skills = commands.filter(({ kind }) => kind === "skill").map(({ name, summary }) => [`/${name}`, summary]);
  return [...section("Commands", operations), ...section("Skills", skills), ...section("Keys", KEYS)].slice(1);
}
