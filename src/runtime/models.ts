import type { Effort, Model } from "../protocol/model.ts";
import { type Address, addressFor, REPLAY } from "../providers/naming.ts";
import { type Route, Router, type Routing } from "../providers/router.ts";
import type { Scope } from "./scope.ts";
import type { Site } from "./site.ts";

export interface Models {
  current(): Model;
  select(choice: { model?: string; effort?: Effort }): Promise<void>;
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
  if (!given) route = await (options.model ? withFallbacks(addressFor(options.model, routing, usual)) : resumed());
  let current = inSession(route?.model ?? given as Model);

  return {
    current: () => current,
    isLocal: () => route?.local ?? false,
    async select(choice): Promise<void> {
      if (choice.model) {
        const home = (): Address => route?.address ?? usual();
        route = await withFallbacks(addressFor(choice.model, routing, home));
        current = inSession(route.model);
      }
      effort = choice.effort ?? effort;
    },
    async resolve(name): Promise<Model> {
      if (!route) return parent && name !== "inherit" ? parent.resolve(name) : current;
      const home = route.address;
      const address = addressFor(name, routing, () => home, true);
      if (address.provider === home.provider && address.model === home.model) return current;
      return inSession((await withFallbacks(address)).model);
    },
  };
}
