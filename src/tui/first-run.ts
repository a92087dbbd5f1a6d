import { errorMessage } from "../protocol/errors.ts";
import type { NoModelError } from "../protocol/model.ts";
import { ollamaStatus } from "../providers/first-run.ts";
import { notice } from "../render/entry.ts";
import { routingOf } from "../runtime/models.ts";
import type { SessionOptions } from "../runtime/options.ts";
import type { Site } from "../runtime/site.ts";
import { type Desk, pick } from "./desk.ts";
import type { Option } from "./surface.ts";

type Change = Pick<SessionOptions, "model" | "env">;

/** Resolves to nothing if the user went back to the menu. */
type Way = Option & { take(): Promise<Change | undefined> };

const VENDORS = [
  { provider: "anthropic", name: "Anthropic", variable: "ANTHROPIC_API_KEY" },
  { provider: "openai", name: "OpenAI", variable: "OPENAI_API_KEY" },
];

/** Offers the ways to get a model. Resolves to the options to try next, or to nothing if the user gives up. */
export async function guideFirstRun(
  problem: NoModelError,
  site: Site,
  desk: Desk,
  run: (words: string[]) => Promise<unknown>,
): Promise<Change | undefined> {
  const { running, installed, recommended } = await ollamaStatus(routingOf(site));
  const named = site.options.model;
  const missing = /^ollama\/(.+)/.exec(named ?? "")?.[1] ?? recommended;

  async function pull(name: string | undefined): Promise<Change | undefined> {
    if (!name) return undefined;
    await run(["models", "pull", "--", name]);
    return { model: `ollama/${name}` };
  }

  async function useKey({ provider, name, variable }: (typeof VENDORS)[number]): Promise<Change | undefined> {
    const key = await desk.enter({ title: `Your ${name} API key`, secret: true });
    if (!key) return undefined;
    desk.show(notice(`The key is not saved. To keep it, set ${variable} in your shell's profile.`));
    return { env: { ...site.env, [variable]: key }, model: named?.startsWith(`${provider}/`) ? named : provider };
  }

  const local: Way[] = running
    ? [
      { label: `Pull ${missing}`, detail: "runs on this machine, in Ollama", take: () => pull(missing) },
      { label: "Pull another model", take: async () => pull(await desk.enter({ title: "Its name in Ollama" })) },
    ]
    : [{
      label: "Look for Ollama again",
      detail: installed ? "start it first: ollama serve" : "install it first: https://ollama.com",
      take: async () => ({}),
    }];
  const hosted = (site.options.offline ? [] : VENDORS).map((vendor): Way => (
    { label: `Enter an ${vendor.name} key`, take: () => useKey(vendor) }
  ));

  desk.show(notice(problem.message.split("\n")[0] ?? "", "warning"));
  for (let unbidden = true;; unbidden = false) {
    const way = await pick(desk, {
      title: "Which model should do the work?",
      options: [...local, ...hosted],
      unbidden,
    });
    if (!way) return undefined;
    const change = await way.take().catch((error) => desk.show(notice(errorMessage(error), "error")));
    if (change) return change;
  }
}
