import { UsageError } from "../protocol/errors.ts";
import type { Effort, Model } from "../protocol/model.ts";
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
export async function wireModels(scope: Scope, _parent?: Models): Promise<Models> {
  const model = scope.options.provider;
  if (!model) throw new UsageError("No model was found.");
  return { current: () => model, select: async () => {}, resolve: async () => model, isLocal: () => false };
}
