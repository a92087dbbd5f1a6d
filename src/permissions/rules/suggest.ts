import { dirname } from "node:path";
import { isInside } from "../../platform/paths.ts";
import type { Need } from "../need.ts";
import type { SimpleCommand } from "../shell/line.ts";
import { type Anchors, below, escapePath } from "./path-pattern.ts";
import { type Call, hostOf } from "./rule.ts";

/** Programs whose arguments are the real command, or decide what is lost, so that no prefix is safe to allow. */
const OPEN_ENDED =
  /^(.*\/)?((ba|z|da)?sh|node|bun|deno|python[\d.]*|ruby|perl|php|awk|sed|eval|source|\.|sudo|doas|su|ssh|env|xargs|find|rm|dd)$/;
const HAS_SUBCOMMANDS =
  /^(git|gh|npm|npx|pnpm|yarn|bunx?|deno|cargo|go|uvx?|pip3?|poetry|bundle|docker|kubectl|make|just|dotnet|brew|apt)$/;

/** An allow rule for a need: wide enough to match next time, and no wider than the user would expect. */
export function suggestRule({ subject, level, marker }: Need, call: Call, anchors: Anchors): string | undefined {
  const narrow = marker !== undefined;
  switch (subject.type) {
    case "call":
      return call.name;
    case "line":
    case "redirect":
      return undefined;
    case "command":
      return `Bash(${commandSpecifier(subject.command, narrow)})`;
    case "unsandboxed":
      return `Unsandboxed(${commandSpecifier(subject.command, narrow)})`;
    case "fetch":
      return call.name === "WebFetch" ? `WebFetch(domain:${hostOf(subject)?.host})` : call.name;
    case "reach": {
      if ("socket" in subject.destination) return `Network(${subject.destination.socket})`;
      const { host, port } = hostOf(subject) ?? {};
      return `Network(${host}:${port})`;
    }
    case "read":
    case "write": {
      const tool = subject.type === "read" ? "Read" : "Edit";
      const { real } = subject;
      if (level === "edit" && isInside(real, anchors.cwd)) return "Edit(./**)";
      const folder = dirname(real);
      const alone = narrow || call.name === "Grep" || call.name === "Glob" || isInside(anchors.userHome, folder) ||
        dirname(folder) === "/";
      return `${tool}(${alone ? pathSpecifier(real, anchors) : `${pathSpecifier(folder, anchors)}/**`})`;
    }
  }
}

function pathSpecifier(path: string, { cwd, userHome }: Anchors): string {
  if (isInside(path, cwd)) return `./${escapePath(below(cwd, path))}`;
  return isInside(path, userHome) ? `~/${escapePath(below(userHome, path))}` : `/${escapePath(path)}`;
}

function commandSpecifier({ spellings, words }: SimpleCommand, exact: boolean): string {
  const text = spellings[0] ?? "";
  const [name = "", ...args] = words.map((word) => word.text);
  const runsModule = /^python[\d.]*$/.test(name) && args[0] === "-m";
  const depth = runsModule ? 2 : !HAS_SUBCOMMANDS.test(name) ? 0 : /^(run|exec|compose)$/.test(args[0] ?? "") ? 2 : 1;
  const start = [name, ...args.slice(0, depth)];
  const isPlain = start.slice(runsModule ? 2 : 1).every((word) =>
    /^\w[\w:.@/-]*$/.test(word) && !OPEN_ENDED.test(word)
  );
  const prefix = start.join(" ");
  const isSafe = isPlain && start.length > depth && text.startsWith(prefix) && (depth > 0 || !OPEN_ENDED.test(name));
  const literal = (part: string): string => part.replaceAll("*", "\\*");
  return !exact && name !== "" && isSafe ? `${literal(prefix)}:*` : literal(text);
}
