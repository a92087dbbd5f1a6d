import type { Layer } from "../../config/load.ts";
import { expandPath, shownPath } from "../../platform/paths.ts";
import type { Verdict } from "../modes.ts";
import { parseRule, splitRules } from "./grammar.ts";
import { escapePath } from "./path-pattern.ts";
import type { RuleEntry } from "./rule.ts";

export interface RuleProblem extends Pick<RuleEntry, "verdict" | "text" | "source"> {
  problem: string;
}

export interface RuleBook {
  entries: RuleEntry[];
  problems: RuleProblem[];
}

/** Rules of one kind from one place. */
export interface RuleList extends Pick<RuleEntry, "verdict" | "source" | "base"> {
  texts?: readonly string[];
}

export function readRules(lists: readonly RuleList[]): RuleBook {
  const book: RuleBook = { entries: [], problems: [] };
  for (const { texts = [], verdict, source, base } of lists) {
    for (const text of texts) {
      const target = parseRule(text, verdict !== "allow");
      if (typeof target === "string") book.problems.push({ verdict, text, source, problem: target });
      else book.entries.push({ verdict, text, source, base, target });
    }
  }
  return book;
}

/** Rules as flags and front matter give them, several to a string. */
export function typedRules(verdict: Verdict, typed: readonly string[] = [], source: string, base: string): RuleList {
  return { verdict, texts: typed.flatMap(splitRules), source, base };
}

/** A layer's rules. The sandbox's lists become rules too, so that one policy holds for commands and file tools. */
export function layerRules({ settings, file, base }: Layer, places: { root: string; userHome: string }): RuleList[] {
  const { permissions, sandbox: { filesystem, network } = {} } = settings;
  const source = shownPath(file, places.root);
  const list = (verdict: Verdict, texts?: readonly string[]): RuleList => ({ verdict, texts, source, base });
  const onPaths = (tool: string, paths: string[] = []): string[] =>
    paths.map((path) => {
      const start = /^(\/|~(\/|$))/.test(path) ? "/" : escapePath(base);
      return `${tool}(/${expandPath(path, start, escapePath(places.userHome))})`;
    });
  const onNetwork = (places: string[] = []): string[] => places.map((place) => `Network(${place})`);
  return [
    list("deny", permissions?.deny),
    list("deny", [...onPaths("Read", filesystem?.denyRead), ...onPaths("Edit", filesystem?.denyWrite)]),
    list("deny", filesystem?.denyRead && onPaths("Read", filesystem.allowRead).map((rule) => rule.replace("(", "(!"))),
    list("deny", onNetwork(network?.deniedDomains)),
    list("ask", permissions?.ask),
    list("allow", permissions?.allow),
    list("allow", [...onNetwork(network?.allowedDomains), ...onNetwork(network?.allowUnixSockets)]),
  ];
}
