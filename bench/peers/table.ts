import { median } from "../numbers.ts";

/** A Markdown table of `{ figure, agent, value }` samples: each agent's median, and then sharpclaw's lead. */
export function tableOf(samples, agents) {
  const rows = [...Map.groupBy(samples, ({ figure }) => figure)].map(([figure, taken]) => {
    const medians = agents.map((agent) => median(taken.filter((one) => one.agent === agent).map(({ value }) => value)));
    const side = (isOurs) => medians.filter((value, at) => Boolean(agents[at].isOurs) === isOurs && value >= 0);
    const lead = Math.min(...side(false)) / Math.max(...side(true));
    return [figure, ...medians.map(shown), lead > 0 && lead < Infinity ? `${lead.toFixed(1)}×` : "–"];
  });
  const heads = ["Figure", ...agents.map(({ name }) => name), "Lead"];
  const rule = heads.map((_, column) => column === 0 ? "---" : "--:");
  return [heads, rule, ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function shown(value) {
  return Number.isNaN(value) ? "–" : value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 1 : 0 });
}
