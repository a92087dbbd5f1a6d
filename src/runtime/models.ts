import { UsageError } from "../protocol/errors.ts";
import type { Effort, Model } from "../protocol/model.ts";
import { type Address, addressFor, REPLAY } from "../providers/naming.ts";
import { type Route, Router, type Routing } from "../providers/router.ts";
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
  const routing = routingOf(scope, (text) => scope.emit({ type: "notice", level: "warning", text }));
  const router = new Router(routing);
  const usual = (): Address => router.usual(state.setup?.model);
  let effort = options.effort ?? (parent ? undefined : settings.effort);

  /** A model as this session uses it: with its effort, and within the window that refusals have shown. */
  const inSession = (model: Model): Model => ({
    id: model.id,
    searchesWeb: model.searchesWeb && !options.offline,
    get window(): number {
      return Math.min(model.window, state.windows[model.id] ?? Infinity);
    },
    complete: (request, ...rest) => model.complete(effort ? { effort, ...request } : request, ...rest),
  });

  async function withFallbacks(address: Address): Promise<Route> {
    const names = [options.fallbackModel ?? settings.fallbackModel ?? []].flat();
    if (names.length === 0) return router.open(address);
    const spares = names.map((name) => addressFor(name, routing, () => address));
    // A mistake in a fallback should show now, and not on the day that it is needed.
    for (const spare of spares) if (spare.provider !== REPLAY) router.endpointAt(spare);
    const model = await (await import("../providers/fallback.ts")).withFallbacks([address, ...spares].map((one) => ({
      name: [one.provider, one.model].filter(Boolean).join("/"),
      open: async () => (await router.open(one)).model,
    })));
    return { address, local: false, ...await router.open(address).catch(() => ({})), model };
  }

  /** A stored session opens even while its model is away, so that it can be undone or looked at. */
  async function resumed(): Promise<Route> {
    try {
      return await withFallbacks(usual());
    } catch (error) {
      if (!state.setup) throw error;
      const { model: id, window } = state.setup;
      const complete: Model["complete"] = async (...args) => (await withFallbacks(usual())).model.complete(...args);
      return { model: { id, window, complete }, address: usual(), local: false };
    }
  }

  const given = parent ? await parent.resolve(options.model ?? "inherit") : options.provider;
  let route: Route | undefined;
  if (!given) {
    route = await (options.model ? withFallbacks(router.chosen(options.model, state.setup?.model)) : resumed());
  }
  let current = inSession(route?.model ?? given as Model);

  function located(name: string, staying: boolean): Address {
    const address = addressFor(name, routing, () => route?.address ?? usual(), staying);
    if (options.confined && address.provider === REPLAY && address.model !== route?.address.model) {
      throw new UsageError("A tenant cannot play a replay script.");
    }
    return address;
  }

  /** Where a name leads that a file or the model gave, unless it stays on the current model. */
  async function detour(name: string): Promise<Route | undefined> {
    if (!route) return undefined;
    const address = located(name, true);
    if (address.provider === route.address.provider && address.model === route.address.model) return undefined;
    const isInSettings = JSON.stringify([settings, options.fallbackModel]).includes(JSON.stringify(name));
    const mayLeave = !route.local || isInSettings || address.provider === REPLAY;
    if (mayLeave || await router.open(address).then(({ local }) => local, () => false)) return withFallbacks(address);
    routing.warn(
      `Staying on ${current.id}: "${name}" is not a local model. To use it, give it an alias in the settings.`,
    );
  }

  return {
    current: () => current,
    isLocal: () => route?.local ?? false,
    async select({ model, fromFile, effort: chosen = effort }): Promise<void> {
      const next = !model ? undefined : fromFile ? await detour(model) : await withFallbacks(located(model, false));
      if (next) current = inSession((route = next).model);
      effort = chosen;
    },
    async resolve(name): Promise<Model> {
      if (parent && !route && name !== "inherit") return parent.resolve(name);
      const other = await detour(name);
      return other ? inSession(other.model) : current;
    },
  };
}
