/** Rows as aligned columns. The last column is not padded, so it may be long. */
export function columns(rows: readonly (readonly (string | number)[])[]): string {
  const cells = rows.map((row) => row.map(String));
  const widths: number[] = [];
  for (const row of cells) {
    row.forEach((cell, index) => widths[index] = Math.max(widths[index] ?? 0, Bun.stringWidth(cell)));
  }
  const pad = (cell: string, index: number): string => cell + " ".repeat((widths[index] ?? 0) - Bun.stringWidth(cell));
  return cells.map((row) => [...row.slice(0, -1).map(pad), row.at(-1)].join("  ").trimEnd()).join("\n");
}
