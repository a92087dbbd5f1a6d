import { hunksOf } from "../../platform/hunks.ts";
import { isBinary } from "./merge.ts";
import type { Vault } from "./vault.ts";
import { type Change, isLink, type Version } from "./version.ts";

const TIMEOUT_MS = 2000;

export interface FilePatch {
  path: string;
  status: "added" | "modified" | "deleted";
  added: number;
  removed: number;
  /** In the form that `git apply` takes. */
  patch: string;
}

export function patchesOf(vault: Vault, changes: readonly Change[]): FilePatch[] {
  const file = (version: Version | undefined): Version | undefined => version?.hash ? version : undefined;
  return changes.map(({ path, before, after }) => ({ path, before: file(before), after: file(after) }))
    .filter(({ before, after }) => before ?? after).map((change) => patchOf(vault, change));
}

function patchOf(vault: Vault, { path, before, after }: Change): FilePatch {
  const [from, to] = [quoted(`a/${path}`), quoted(`b/${path}`)];
  const header = [`diff --git ${from} ${to}`];
  if (!before || !after) header.push(`${before ? "deleted" : "new"} file mode ${modeOf(before ?? after)}`);
  else if (before.mode !== after.mode) header.push(`old mode ${modeOf(before)}`, `new mode ${modeOf(after)}`);
  const names = [before ? from : "/dev/null", after ? to : "/dev/null"];
  const [old, now] = [before, after].map((side) => side?.hash ? vault.blob(side.hash) : Buffer.alloc(0)) as [
    Buffer,
    Buffer,
  ];
  let body: string[] = [];
  if (old.equals(now)) body = [];
  else if (isBinary(old) || isBinary(now)) header.push(`Binary files ${names.join(" and ")} differ`);
  else {
    header.push(`--- ${names[0]}`, `+++ ${names[1]}`);
    body = hunksOf(old.toString(), now.toString(), { timeout: TIMEOUT_MS }).flatMap((hunk) => [
      `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
      ...hunk.lines,
    ]);
  }
  return {
    path,
    status: !before ? "added" : !after ? "deleted" : "modified",
    added: body.filter((line) => line.startsWith("+")).length,
    removed: body.filter((line) => line.startsWith("-")).length,
    patch: `${header.concat(body).join("\n")}\n`,
  };
}

function range(start: number, count: number): string {
  return `${count === 0 ? start - 1 : start},${count}`;
}

function modeOf(version: Version | undefined): string {
  return isLink(version?.mode) ? "120000" : (version?.mode ?? 0).toString(8);
}

/** Git quotes such names as C does. */
function quoted(name: string): string {
  const escaped = name.replace(/["\\]/g, "\\$&").replace(
    /(?=\p{ASCII})\p{Cc}/gu,
    (control) => `\\${control.charCodeAt(0).toString(8).padStart(3, "0")}`,
  );
  return escaped === name ? name : `"${escaped}"`;
}
