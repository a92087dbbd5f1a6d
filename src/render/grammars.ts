import * as grammars from "@speed-highlight/core/languages";
import type { ShjLanguageData } from "@speed-highlight/core/tokenize";

export const LANGUAGES = grammars as Record<string, ShjLanguageData>;

/** Other names for a grammar, and languages that look enough like it. */
const ALIASES: Record<string, string> = {
  bash: "sh shell zsh console",
  c: "h cc cpp c++ hpp",
  docker: "dockerfile",
  go: "golang",
  java: "kotlin kt scala csharp cs swift dart",
  js: "javascript jsx mjs cjs",
  json: "jsonc json5",
  make: "makefile",
  md: "markdown",
  pl: "perl",
  py: "python",
  rs: "rust",
  ts: "typescript tsx",
  yaml: "yml",
};

export function grammarOf(language: string): ShjLanguageData | undefined {
  const given = language.toLowerCase();
  return LANGUAGES[Object.keys(ALIASES).find((known) => ALIASES[known]?.split(" ").includes(given)) ?? given];
}
