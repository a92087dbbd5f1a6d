import { join } from "node:path";
import type { Price } from "../../config/settings/models.ts";
import type { CommandOutput } from "../../protocol/client.ts";
import { Router } from "../../providers/router.ts";
import { type Finding, survey } from "../../providers/survey.ts";
import type { Target } from "../../providers/target.ts";
import { routingOf } from "../../runtime/models.ts";
import type { Site } from "../../runtime/site.ts";
import { columns } from "../columns.ts";
import type { CommandContext } from "../command.ts";

export interface ListedModel extends Pick<Target, "window" | "tools" | "vision" | "local"> {
  id: string;
  price?: Price;
  health: "ready" | "loaded";
  /** It is the session's model, or the one that a new session would get. */
  current: boolean;
}

export function surveyOf(site: Site): Promise<Finding[]> {
  return survey(routingOf(site), join(site.home, "cache"));
}

export async function listModels({ site, current }: CommandContext): Promise<CommandOutput<ListedModel[]>> {
  const router = new Router(routingOf(site));
  const [findings, chosen] = await Promise.all([
    surveyOf(site),
    current?.info.model ?? Promise.try(() => router.open(router.chosen(site.options.model))).then(
      ({ model }) => model.id,
      (error: Error) => error,
    ),
  ]);
  const data = findings.flatMap(({ name, models }) =>
    models.map(({ model, window, tools, vision, local, price, loaded }): ListedModel => {
      const id = `${name}/${model}`;
      return { id, window, tools, vision, local, price, health: loaded ? "loaded" : "ready", current: id === chosen };
    })
  );
  const header = ["", "MODEL", "WINDOW", "TOOLS", "VISION", "$/M IN, OUT", "HEALTH"];
  const table = data.length > 0 ? [columns([header, ...data.map(row)])] : [];
  const problems = findings.flatMap(({ problem }) => problem?.replaceAll("\n", " ") ?? []).join("\n");
  const footer = chosen instanceof Error && data.length === 0 ? chosen.message : problems;
  return { data, text: [...table, footer].filter(Boolean).join("\n\n") };
}

function row({ id, window, tools, vision, price, health, current }: ListedModel): string[] {
  const able = (can: boolean | undefined): string => can === undefined ? "?" : can ? "yes" : "no";
  const cost = !price ? "unknown" : price.input + price.output === 0 ? "free" : `${price.input}, ${price.output}`;
  return [current ? "*" : "", id, window.toLocaleString("en"), able(tools), able(vision), cost, health];
}
