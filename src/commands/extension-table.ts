import type { Skipped } from "../extensions/origin.ts";
import { shortPath } from "../platform/paths.ts";
import type { Site } from "../runtime/site.ts";
import { columns } from "./columns.ts";

/** A listing of extensions: the table, then what is to be said of single ones, then those that were skipped. */
export function extensionTable(
  site: Site,
  rows: (string | number)[][],
  items: readonly { name: string; remarks: readonly string[] }[],
  skipped: readonly Skipped[],
): string {
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [`${title}:\n${lines.map((line) => `  ${line}`).join("\n")}`] : [];
  const said = items.flatMap(({ name, remarks }) => remarks.map((remark) => ({ name, remark })));
  const notes = [...Map.groupBy(said, ({ remark }) => remark)].map(([remark, about]) =>
    `${about.map(({ name }) => name).join(", ")}: ${remark}`
  );
  return [
    rows.length > 1 ? columns(rows) : skipped.length > 0 ? "None is loaded." : "There are none.",
    ...section("Notes", notes),
    ...section("Skipped", skipped.map(({ name, file, reason }) => `${name} (${shortPath(file, site)}): ${reason}`)),
  ].join("\n\n");
}
