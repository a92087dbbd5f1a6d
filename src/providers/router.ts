import { expandPath } from "../platform/paths.ts";
import { UsageError } from "../protocol/errors.ts";
import { type Model, NoModelError } from "../protocol/model.ts";
import { discoveryFor, type Wishes } from "./discovery/discovery.ts";
import { addressOf, allProfiles, type Endpoint, missingKey } from "./endpoints.ts";
import { ProviderError } from "./failures.ts";
import { knownModel, VENDOR_TIERS } from "./known-models.ts";
import { type Address, addressFor, endpointNamed, type Names, REPLAY } from "./naming.ts";
import { ServedModel } from "./served-model.ts";
import { idOf, type Target } from "./target.ts";
import type { Wire } from "./wires/wire.ts";

export interface Routing extends Names {
  cwd: string;
  userHome: string;
  contextWindow?: number;
  offline?: boolean;
  warn(text: string): void;
}

export interface Route {
  model: Model;
  address: Address;
  local: boolean;
}

const WIRES: Record<Endpoint["kind"], (target: Target) => Promise<Wire>> = {
  anthropic: async (target) => (await import("./wires/anthropic.ts")).anthropicWire(target),
  openai: async (target) => (await import("./wires/responses.ts")).responsesWire(target),
  "openai-compatible": async (target) => (await import("./wires/chat.ts")).chatWire(target),
  ollama: async (target) => (await import("./wires/ollama.ts")).ollamaWire(target),
};

/** Turns names into models. It opens each model once, so that a session and its subagents send it the same window. */
export class Router {
  readonly #opened = new Map<string, Promise<Route>>();

  constructor(private readonly routing: Routing) {}

  /** Where a session goes if it names no model: the environment, the settings, a vendor's key, then Ollama. */
  usual(resumed?: string): Address {
    const { env, settings, offline } = this.routing;
    const byKey = (): Address => {
      const usable = ({ key, nearby }: Endpoint): boolean => Boolean(key) && (nearby || !offline);
      return {
        provider: ["anthropic", "openai"].find((name) => usable(endpointNamed(name, this.routing))) ?? "ollama",
      };
    };
    const named = (name: string | undefined, home: () => Address): Address =>
      name ? addressFor(name, this.routing, home) : home();
    const provider = resumed?.split("/")[0] ?? "";
    const last = provider === REPLAY || allProfiles(settings, env).has(provider) ? resumed : undefined;
    return named(env.SHARPCLAW_MODEL, () => named(last, () => named(settings.model, byKey)));
  }

  /** What the user means by a name, or by giving none. */
  chosen(name: string | undefined, resumed?: string): Address {
    return name ? addressFor(name, this.routing, () => this.usual(resumed)) : this.usual(resumed);
  }

  /** Throws for what can be known to be wrong with an address without asking a server. */
  endpointAt({ provider }: Address): Endpoint {
    const endpoint = endpointNamed(provider, this.routing);
    if (this.routing.offline && !endpoint.nearby) {
      throw new UsageError(
        `--offline refuses "${provider}": ${addressOf(endpoint)} is not on this machine or its network.`,
      );
    }
    const problem = missingKey(endpoint);
    if (problem) throw new NoModelError(problem);
    return endpoint;
  }

  open(address: Address): Promise<Route> {
    const key = `${address.provider}/${address.model ?? ""}`;
    let route = this.#opened.get(key);
    if (route) return route;
    this.#opened.set(key, route = address.provider === REPLAY ? this.#replay(address) : this.#serve(address));
    route.then((opened) => this.#opened.set(opened.model.id, Promise.resolve(opened)), () => this.#opened.delete(key));
    return route;
  }

  /** The models at an endpoint, best first. */
  async list(endpoint: Endpoint): Promise<Target[]> {
    const targets = await (await discoveryFor(endpoint.kind)).list(endpoint, this.#wishes(endpoint));
    return targets.map((target) => this.#withSettings(target));
  }

  async target(address: Address): Promise<Target> {
    const endpoint = this.endpointAt(address);
    const model = address.model ?? endpoint.model ?? VENDOR_TIERS[endpoint.kind]?.sonnet;
    if (!model) return this.#best(endpoint);
    const discovery = await discoveryFor(endpoint.kind);
    const target = await discovery.describe(endpoint, model, this.#wishes(endpoint));
    if (this.routing.offline && target.cloud) {
      throw new UsageError(`--offline refuses ${idOf(target)}: it runs in a cloud.`);
    }
    return this.#withSettings(target);
  }

  #wishes({ contextWindow }: Endpoint): Wishes {
    const { env, offline, contextWindow: window = contextWindow } = this.routing;
    return { window, env, offline };
  }

  #withSettings(target: Target): Target {
    const { prices = {}, maxOutputTokens = target.maxOutput } = this.routing.settings;
    const named = [idOf(target), target.model, `${target.endpoint.name}/*`].find((key) => Object.hasOwn(prices, key));
    return { ...target, price: named ? prices[named] : target.price, maxOutput: maxOutputTokens };
  }

  async #best(endpoint: Endpoint): Promise<Target> {
    let failure: ProviderError | undefined;
    const targets = await this.list(endpoint).catch((error) => {
      if (!(error instanceof ProviderError) || endpoint.name !== "ollama") throw error;
      failure = error;
      return [];
    });
    const best = targets.find(({ cloud }) => !cloud);
    if (best) return best;
    throw new NoModelError((await import("./first-run.ts")).howToGetAModel(endpoint, failure, this.routing));
  }

  async #serve(address: Address): Promise<Route> {
    const { settings, warn } = this.routing;
    const target = await this.target(address);
    const { endpoint, window, local } = target;
    const wanted = this.#wishes(endpoint).window ?? 0;
    if (window < wanted) warn(`${idOf(target)} was trained on ${window} tokens, so that is its window, not ${wanted}.`);
    let model: Model = new ServedModel(target, await WIRES[endpoint.kind](target), settings);
    // Hosted frontier models call tools properly, so a call in their text is only ever a quotation.
    const mayBeSmall = endpoint.kind === "ollama" || endpoint.kind === "openai-compatible" || local;
    if (mayBeSmall && !knownModel(target.model) && settings.smallModelHelp !== false) {
      model = (await import("./text-calls/with-text-calls.ts")).withTextCalls(model, target);
    }
    return { model, address: { provider: endpoint.name, model: target.model }, local };
  }

  async #replay(address: Address): Promise<Route> {
    const { cwd, userHome, contextWindow } = this.routing;
    if (!address.model) throw new UsageError("Name the script to play: --model replay/FILE");
    const { readScript, replayModel } = await import("./replay.ts");
    const { replies, window } = readScript(expandPath(address.model, cwd, userHome), cwd);
    const model = replayModel(replies, { id: `${REPLAY}/${address.model}`, window: contextWindow ?? window });
    return { model, address, local: false };
  }
}
