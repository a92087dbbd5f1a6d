import type { Resolve } from "../loop/call-batch.ts";
import type { Extension } from "../protocol/extension.ts";
import { type Model, SMALL_WINDOW } from "../protocol/model.ts";
import type { Tool } from "../protocol/tool.ts";
import { loopGuard } from "../providers/loop-guard.ts";
import { offer } from "../providers/toolbox/offer.ts";
import { resolveCall } from "../providers/toolbox/resolve-call.ts";
import { TOOL_CALL, TOOL_SEARCH } from "../providers/toolbox/tool-search.ts";
import type { Scope } from "./scope.ts";

export interface Toolbox {
  /** The tools to offer, the same for the whole session, and how a call finds its tool, offered or not. */
  forModel(model: Model): { tools: Tool[]; resolve: Resolve };
  extension: Extension;
}

/** `all` gives the tools that exist now. It grows when an MCP server connects late, which `expectsMore` foretells. */
export function wireToolbox(scope: Scope, all: () => Tool[], expectsMore: () => boolean = () => false): Toolbox {
  const { options, state } = scope;
  const helps = scope.config.settings.smallModelHelp !== false;
  const favoured = options.hostTools?.map(({ name }) => name) ?? [];
  const classOf = (id: string, window: number): string => `${id} ${window <= SMALL_WINDOW}`;
  let fixed: { for: string; tools: Tool[] } | undefined;

  function offered({ id, window }: Model): Tool[] {
    const key = classOf(id, window);
    const names = new Set(fixed?.tools.map(({ name }) => name));
    const reachesAll = names.has(TOOL_SEARCH) || all().every(({ name }) => names.has(name));
    if (fixed?.for === key && reachesAll) return fixed.tools;
    const before = state.setup && classOf(state.setup.model, state.setup.window) === key
      ? state.setup.tools
      : undefined;
    fixed = { for: key, tools: offer(all, { window, lean: helps, favoured, expectsMore: expectsMore(), before }) };
    return fixed.tools;
  }

  return {
    forModel(model): ReturnType<Toolbox["forModel"]> {
      const tools = offered(model);
      const own = tools.filter(({ name }) => name === TOOL_SEARCH || name === TOOL_CALL);
      return {
        tools,
        resolve: (call) => resolveCall(call, { callable: [...all(), ...own], offered: tools, repairs: helps }),
      };
    },
    extension: { ...helps && loopGuard(), name: "toolbox" },
  };
}
