import type { Effort, Model } from "../protocol/model.ts";
import { windowOf } from "../protocol/state.ts";
import { ModelChoice } from "../providers/model-choice.ts";
import type { Routing } from "../providers/router.ts";
import type { Scope } from "./scope.ts";
import type { Site } from "./site.ts";

export interface Models {
  current(): Model;
  /** `fromFile` marks a name that an agent's file gave, and not the user. It is read as `resolve` reads it. */
  select(choice: { model?: string; effort?: Effort; fromFile?: boolean }): Promise<void>;
  /** The model that a name, an alias or a tier such as `haiku` means in this session. `inherit` is the current one. */
  resolve(name: string): Promise<Model>;
  /** Whether the current model runs on this machine or its network, so that warming it costs nothing. */
  isLocal(): boolean;
}

export function routingOf(site: Site, warn: (text: string) => void = () => {}): Routing {
  const { env, cwd, userHome, config: { settings }, options: { contextWindow, offline } } = site;
  return { env, cwd, userHome, settings, contextWindow, offline, warn };
}

/** In a subagent, `options.model` is resolved by its parent. */
export async function wireModels(scope: Scope, parent?: Models): Promise<Models> {
  const { options, state, config: { settings } } = scope;
  const choice = new ModelChoice({
    ...routingOf(scope, scope.warn),
    fallbacks: options.fallbackModel,
    classifier: settings.permissions?.classifierModel,
    resumed: state.setup,
    confined: options.confined !== undefined,
  });
  let effort = options.effort ?? (parent ? undefined : settings.effort);

  /** A model as this session uses it: with its effort, and within the window that refusals have shown. */
  const inSession = (model: Model): Model => ({
    id: model.id,
    searchesWeb: model.searchesWeb && !options.offline,
    get window(): number {
      return windowOf(model, state);
    },
    complete: (request, ...rest) => model.complete(effort ? { effort, ...request } : request, ...rest),
  });

  const given = parent ? await parent.resolve(options.model ?? "inherit") : options.provider;
  let current = inSession(given ?? (await choice.start(options.model)).model);

  return {
    current: () => current,
    isLocal: () => choice.route?.local ?? false,
    async select({ model, fromFile, effort: chosen = effort }): Promise<void> {
      const next = model ? await (fromFile ? choice.suggested(model) : choice.named(model)) : undefined;
      if (next) current = inSession((choice.route = next).model);
      effort = chosen;
    },
    async resolve(name): Promise<Model> {
      if (parent && !choice.route && name !== "inherit") return parent.resolve(name);
      const other = await choice.suggested(name);
      return other ? inSession(other.model) : current;
    },
  };
}
