import { mkdirSync, renameSync, rmdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { reachable } from "../../platform/files.ts";
import { ancestors, realPath } from "../../platform/paths.ts";
import { type Move, statOf } from "./version.ts";

/**
 * Makes those moves that replace nothing, and gives them. A folder that is `unwanted`, and that only stayed for what it
 * held, goes.
 */
export function makeMoves(root: string, moves: readonly Move[], unwanted: ReadonlySet<string>): Move[] {
  return moves.filter(({ from, to, inode }) =>
    reachable(() => {
      const [source, target] = [resolve(root, from), resolve(root, to)];
      const isDirect = [source, target].every((path) => realPath(dirname(path)) === dirname(path));
      if (!isDirect || statOf(source)?.ino !== inode || statOf(target)) return false;
      mkdirSync(dirname(target), { recursive: true });
      renameSync(source, target);
      for (const folder of ancestors(dirname(from))) {
        if (unwanted.has(folder)) reachable(() => rmdirSync(resolve(root, folder)));
      }
      return true;
    })
  );
}
