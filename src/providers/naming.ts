import type { ModelSettings } from "../config/settings/models.ts";
import type { Env } from "../platform/env.ts";
import { UsageError } from "../protocol/errors.ts";
import { allProfiles, type Endpoint, isVendor, toEndpoint } from "./endpoints.ts";
import { knownModel, type Tier, TIERS, VENDOR_TIERS } from "./known-models.ts";

/** A provider or profile, and a model there. With no model, the endpoint's best one is meant. */
export interface Address {
  provider: string;
  model?: string;
}

export interface Names {
  settings: ModelSettings;
  env: Env;
}

export const REPLAY = "replay";

/** Ids that need no provider before them. */
const VENDOR_IDS = { anthropic: /^claude-/, openai: /^(gpt-(?!oss)|o\d)/ };

export function endpointNamed(provider: string, { settings, env }: Names): Endpoint {
  const profiles = allProfiles(settings, env);
  const profile = profiles.get(provider);
  if (profile) return toEndpoint(provider, profile, env);
  const names = [...profiles.keys(), REPLAY].join(", ");
  throw new UsageError(`There is no provider or profile "${provider}". A model is PROVIDER/ID, with one of: ${names}.`);
}

/**
 * What a name means. A tier, or an id with no provider, stays at `home`: where the session is, or would be by default.
 * With `staying`, so does a vendor's id, as in an agent file that was written for another provider.
 */
export function addressFor(name: string, names: Names, home: () => Address, staying: boolean = false): Address {
  const wanted = withoutAliases(name.trim(), names.settings).replace(/\[1m\]$/i, "");
  const slash = wanted.indexOf("/");
  if (slash >= 0) return { provider: wanted.slice(0, slash), model: wanted.slice(slash + 1) || undefined };
  if (allProfiles(names.settings, names.env).has(wanted)) return { provider: wanted };
  if (/^(inherit|default|)$/i.test(wanted)) return home();

  const tier = TIERS.find((known) => known === wanted.toLowerCase());
  if (tier) return tierAt(home(), tier, names);
  const vendor = Object.entries(VENDOR_IDS).find(([, ids]) => ids.test(wanted))?.[0];
  if (!vendor) return { provider: home().model ? home().provider : "ollama", model: wanted };
  if (!staying || home().provider === vendor) return { provider: vendor, model: wanted };
  return tierAt(home(), TIERS.find((known) => wanted.includes(known)) ?? "sonnet", names);
}

function withoutAliases(name: string, { modelAliases = {} }: ModelSettings): string {
  const trail: string[] = [];
  let current = name;
  while (Object.hasOwn(modelAliases, current)) {
    if (trail.includes(current)) throw new UsageError(`These model aliases form a loop: ${trail.join(", ")}.`);
    trail.push(current);
    current = modelAliases[current] ?? "";
  }
  return current;
}

function tierAt(home: Address, tier: Tier, names: Names): Address {
  if (home.provider === REPLAY) return home;
  const endpoint = endpointNamed(home.provider, names);
  // A gateway that serves some other model may have none of the vendor's.
  const hasVendorModels = isVendor(endpoint) ||
    (endpoint.name === endpoint.kind && (!home.model || knownModel(home.model)));
  const vendorModel = hasVendorModels ? VENDOR_TIERS[endpoint.kind]?.[tier] : undefined;
  return { provider: home.provider, model: endpoint.tiers?.[tier] ?? vendorModel ?? home.model };
}
