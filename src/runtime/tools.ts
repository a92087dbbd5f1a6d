import { isLocalHost } from "../platform/addresses.ts";
import type { Tool } from "../protocol/tool.ts";
import { askUserQuestionTool } from "../tools/ask-user-question.ts";
import { editTool } from "../tools/edit.ts";
import { exitPlanModeTool, type PlanMode } from "../tools/exit-plan-mode.ts";
import type { FileScope } from "../tools/files/file-scope.ts";
import { isJustRead } from "../tools/files/seen.ts";
import { globTool } from "../tools/glob.ts";
import { grepTool } from "../tools/grep.ts";
import { readTool } from "../tools/read.ts";
import { todoWriteTool } from "../tools/todo-write.ts";
import { webFetchTool } from "../tools/web-fetch.ts";
import { type SearchEngine, webSearchTool } from "../tools/web-search.ts";
import { writeTool } from "../tools/write.ts";
import type { Guard } from "./guard.ts";
import type { Models } from "./models.ts";
import type { Scope } from "./scope.ts";

/** Less than compaction allows a result, so that a page is not cut again and its "go on from here" stays true. */
const RESULT = { shareOfWindow: 1 / 8, mostTokens: 16_000 };

/** The built-in tools other than Bash, Skill and Agent. One that could not work in this session is left out. */
export function wireTools(scope: Scope, { guard, models }: { guard: Guard; models: Models }): Tool[] {
  const { cwd, userHome, home, env, outputFolder, options } = scope;
  const room = (): number => Math.min(models.current().window * RESULT.shareOfWindow, RESULT.mostTokens);
  const mask = (text: string): string => guard.mask(text);
  const files: FileScope = {
    cwd,
    userHome,
    home,
    env,
    room,
    mask,
    seen: (path) => scope.state.seen[path],
    isJustRead: (path) => isJustRead(path, scope.state),
    mayShow: (path) => guard.mayShow(path),
  };
  const planMode: PlanMode = {
    isOn: () => guard.mode() === "plan",
    approve(): void {
      guard.approvePlan();
      const { id: model, window } = models.current();
      scope.emit({ type: "configured", model, window, mode: guard.mode() });
    },
  };
  const search = searchEngine(scope, models);
  return [
    ...[readTool, writeTool, editTool, grepTool, globTool].map((make) => make(files)),
    todoWriteTool(),
    scope.canAsk && askUserQuestionTool(scope.ask),
    (scope.canAsk || planMode.isOn()) && exitPlanModeTool(planMode, scope.ask),
    !options.offline &&
    webFetchTool({ env, outputFolder, room, mask, mayBePrivate: (host) => mayBePrivate(host, scope) }),
    !options.offline && search && webSearchTool(search, room),
  ].filter((tool) => tool !== false && tool !== undefined);
}

/** A rule for a public name is not enough: "always allow" saves such rules, and the name's owner can repoint it. */
function mayBePrivate(host: string, { config: { settings }, options }: Scope): boolean {
  const rules = [...settings.permissions?.allow ?? [], ...options.allowedTools ?? []];
  return (settings.web?.privateHosts ?? []).some((listed) => listed.toLowerCase() === host) ||
    (isLocalHost(host) && rules.some((rule) => rule.toLowerCase().includes(`webfetch(domain:${host})`)));
}

function searchEngine(scope: Scope, models: Models): SearchEngine | undefined {
  const url = scope.config.settings.web?.searxngUrl;
  if (!url && !models.current().searchesWeb) return undefined;
  return async (query, context) => {
    const { searchSearxng, searchByModel } = await import("../tools/web/search-engines.ts");
    return url ? searchSearxng(url, query, context.signal) : searchByModel(models.current(), query, context);
  };
}
