import type { ModelSettings } from "../config/settings/models.ts";
import { expandPath } from "../platform/paths.ts";
import { UsageError } from "../protocol/errors.ts";
import type { Model } from "../protocol/model.ts";
import { allProfiles, type Env, missingKey, toEndpoint } from "./endpoints.ts";
import { knownModel } from "./known-models.ts";
import { ServedModel } from "./served-model.ts";

export interface Routing {
  settings: ModelSettings;
  env: Env;
  cwd: string;
  userHome: string;
  contextWindow?: number;
}

export async function openModel(
  name: string,
  { settings, env, cwd, userHome, contextWindow }: Routing,
): Promise<Model> {
  const [, provider = "", model = ""] = /^([^/]*)\/?(.*)$/s.exec(name) ?? [];
  if (provider === "replay") {
    const { readScript, replayModel } = await import("./replay.ts");
    const script = readScript(expandPath(model, cwd, userHome), cwd);
    return replayModel(script.replies, { id: name, window: contextWindow ?? script.window });
  }
  const profile = allProfiles(settings, env).get(provider);
  if (profile?.kind !== "anthropic") throw new UsageError(`There is no provider or profile "${provider}".`);
  const endpoint = toEndpoint(provider, profile, env);
  const problem = missingKey(endpoint);
  if (problem) throw new UsageError(problem);
  const known = knownModel(model);
  const target = { ...known, endpoint, model, window: contextWindow ?? known?.window ?? 200_000, local: false };
  return new ServedModel(target, (await import("./wires/anthropic.ts")).anthropicWire(target), settings);
}
