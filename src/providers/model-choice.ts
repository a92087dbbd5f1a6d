import { errorMessage, UsageError } from "../protocol/errors.ts";
import type { Model } from "../protocol/model.ts";
import { type Address, addressFor, REPLAY } from "./naming.ts";
import { type Route, Router, type Routing } from "./router.ts";

export interface Choosing extends Routing {
  /** From `--fallback-model`. It takes the place of the setting. */
  fallbacks?: string[];
  /** The model that the settings name for auto mode. */
  classifier?: string;
  /** The model of a stored session. */
  resumed?: { model: string; window: number };
  /** A remote tenant must not make the server read a file. */
  confined: boolean;
}

/** Which model a session is on, and where other names lead from there. */
export class ModelChoice {
  /** Absent while the session is on a model that its host or parent gave it. */
  route: Route | undefined;
  readonly #router: Router;

  constructor(private readonly choosing: Choosing) {
    this.#router = new Router(choosing);
  }

  /** A stored session opens even while its model is away, so that it can be undone or looked at. */
  async start(name: string | undefined): Promise<Route> {
    const { resumed } = this.choosing;
    const address = this.#router.chosen(name, resumed?.model);
    return this.route = await this.#open(address).catch((error): Route => {
      if (name || !resumed) throw error;
      const complete: Model["complete"] = async (...args) => {
        if (this.route?.model.complete === complete) this.route = await this.#open(address);
        return (this.route as Route).model.complete(...args);
      };
      return { model: { id: resumed.model, window: resumed.window, complete }, address, local: false };
    });
  }

  /** Where a name leads that the user gave. */
  async named(name: string): Promise<Route> {
    return this.#open(this.#locate(name, false));
  }

  /** Where a name leads that a file or the model gave, unless it stays on the current model. */
  async suggested(name: string): Promise<Route | undefined> {
    const { route, choosing: { confined, warn } } = this;
    if (!route) return undefined;
    const address = this.#locate(name, true);
    if (address.provider === route.address.provider && address.model === route.address.model) return undefined;
    const isUsersOwn = this.#namedByUser().includes(name);
    // The owner pays, so a tenant's files and prompts reach only the models that the owner's settings name.
    if (confined && !isUsersOwn) return undefined;
    const mayLeave = !route.local || isUsersOwn || address.provider === REPLAY;
    if (mayLeave || await this.#router.open(address).then(({ local }) => local, () => false)) {
      return this.#open(address);
    }
    warn(`Staying on ${route.model.id}: "${name}" is not a local model that answers. To allow it, give it an alias.`);
  }

  /** Only settings that wait for trust count, or a project could allow a model by mentioning it in a deny rule. */
  #namedByUser(): (string | undefined)[] {
    const { settings: { model, fallbackModel, modelAliases = {} }, fallbacks, classifier } = this.choosing;
    return [model, fallbackModel, fallbacks, classifier, ...Object.entries(modelAliases)].flat();
  }

  #locate(name: string, staying: boolean): Address {
    const { route, choosing } = this;
    const address = addressFor(name, choosing, () => route?.address ?? this.#router.usual(), staying);
    if (choosing.confined && address.provider === REPLAY && address.model !== route?.address.model) {
      throw new UsageError("A tenant cannot play a replay script.");
    }
    return address;
  }

  async #open(address: Address): Promise<Route> {
    const spares = this.#spares(address);
    if (spares.length === 0) return this.#router.open(address);
    const candidates = [address, ...spares].map((one) => ({
      name: [one.provider, one.model].filter(Boolean).join("/"),
      open: async (): Promise<Model> => (await this.#router.open(one)).model,
    }));
    const model = await (await import("./fallback.ts")).withFallbacks(candidates);
    return { address, local: false, ...await this.#router.open(address).catch(() => ({})), model };
  }

  /** A mistake in a fallback shows now, and not on the day that it is needed. One in the settings does not stop the run. */
  #spares(address: Address): Address[] {
    const { fallbacks, settings, warn } = this.choosing;
    return [fallbacks ?? settings.fallbackModel ?? []].flat().flatMap((name) => {
      try {
        const spare = addressFor(name, this.choosing, () => address);
        if (spare.provider !== REPLAY) this.#router.endpointAt(spare);
        return [spare];
      } catch (error) {
        if (fallbacks) throw error;
        warn(`Skipped the fallback "${name}". ${errorMessage(error)}`);
        return [];
      }
    });
  }
}
