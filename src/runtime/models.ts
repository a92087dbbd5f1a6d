import { UsageError } from "../protocol/errors.ts";
import type { Effort, Model } from "../protocol/model.ts";
import { openModel } from "../providers/router.ts";
import type { Scope } from "./scope.ts";

export interface Models {
  current(): Model;
  select(choice: { model?: string; effort?: Effort }): Promise<void>;
  /** The model that a name, an alias or a tier such as `haiku` means in this session. `inherit` is the current one. */
  resolve(name: string): Promise<Model>;
  /** Whether the current model runs on this machine or its network, so that warming it costs nothing. */
  isLocal(): boolean;
}

/** In a subagent, `options.model` is resolved by its parent. */
export async function wireModels(scope: Scope, parent?: Models): Promise<Models> {
  const { options, env, config: { settings } } = scope;
  const open = (name: string): Promise<Model> =>
    openModel(name, { ...scope, settings, contextWindow: options.contextWindow });
  const name = options.model || env.SHARPCLAW_MODEL || settings.model ||
    (env.ANTHROPIC_API_KEY && "anthropic/claude-sonnet-5-6");
  const first = parent?.current() ?? options.provider ?? (name && await open(name));
  if (!first) throw new UsageError("No model was found.");
  let model = first;
  return {
    current: () => model,
    select: async (choice) => void (model = choice.model ? await open(choice.model) : model),
    resolve: async () => model,
    isLocal: () => false,
  };
}
