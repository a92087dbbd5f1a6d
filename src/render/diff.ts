import { escapeHtml } from "./escape.ts";

const KINDS: Record<string, string> = { "+": "added", "-": "removed", "\\": "meta" };

/** A unified diff of one file or many. */
export function renderDiff(patch: string): string {
  // A removed line can look like a file's header, so a hunk is told by its counts.
  let left = 0;
  const rows = patch.replace(/\n$/, "").split("\n").map((line) => {
    const hunk = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(line);
    const isHeader = left <= 0 &&
      /^(diff |--- |\+\+\+ |Index: |====|(new|old|deleted) (file )?mode |Binary )/.test(line);
    const kind = hunk ? "hunk" : isHeader ? "meta" : KINDS[line.charAt(0)];
    if (hunk) left = Number(hunk[1] ?? 1) + Number(hunk[2] ?? 1);
    else if (kind !== "meta") left -= kind ? 1 : 2;
    return `<span${kind ? ` class="${kind}"` : ""}>${escapeHtml(line.replace(/\r$/, ""))}\n</span>`;
  });
  return `<pre class="diff">${rows.join("")}</pre>\n`;
}
