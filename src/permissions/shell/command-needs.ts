import { isAbsolute, resolve } from "node:path";
import { kindOf, reachable } from "../../platform/files.ts";
import { oneLine } from "../../platform/text.ts";
import type { Access } from "../../protocol/tool.ts";
import type { Level, Need } from "../need.ts";
import type { Territory } from "../territory.ts";
import { isFileName, namedFiles, NOT_A_FILE } from "./effects.ts";
import { DISK, hazardOf } from "./hazards.ts";
import type { ShellLine } from "./line.ts";
import { parseLine } from "./parse-line.ts";
import { onlyReads } from "./read-only.ts";

export interface Circumstances {
  territory: Territory;
  /** Why the sandbox cannot be relied on. */
  flaw?: string;
  /** The level of a command that does more than look. */
  level: Level;
  /** Some rule restricts paths, so the files that commands name are worth a look. */
  watchesPaths: boolean;
}

const FORK_BOMB = /([\w:]{1,32})\(\) ?\{ ?\1 ?\| ?\1 ?&/;

/** All that a line of bash needs: leave for each command in it, and for each file that it is seen to touch. */
export async function commandNeeds(access: Access & { kind: "exec" }, circumstances: Circumstances): Promise<Need[]> {
  const { territory, flaw } = circumstances;
  const line = parseLine(access.command, access.cwd, territory.userHome);
  const needs = [lineNeed(line)];
  for (const command of line.commands) {
    const shown = `\`${oneLine(command.guises[0] ?? "")}\``;
    const hazard = await hazardOf(command, territory);
    const runs = command.role === "runs";
    const level = runs && (flaw || !onlyReads(command)) ? circumstances.level : "free";
    const what = `${shown} ${flaw ? `would run without a full sandbox (${flaw})` : "may change things"}`;
    needs.push({ subject: { type: "command", command, line }, level, what });
    if (hazard) needs.push({ ...hazard, subject: { type: "command", command, line }, what: `${shown} ${hazard.what}` });
    if (access.leavesSandbox && runs) {
      const subject = { type: "unsandboxed", command, line } as const;
      needs.push({
        subject,
        level: command.program === "cd" ? "free" : "sensitive",
        what: `${shown} leaves the sandbox`,
      });
    }
    // These are matched against rules only. What else a command touches is for the sandbox to stop.
    for (const { type, path } of circumstances.watchesPaths ? namedFiles(command) : []) {
      needs.push({ ...territory.need(type, path), level: "free" });
    }
  }
  if (access.leavesSandbox && line.commands.every(({ role, program }) => role !== "runs" || program === "cd")) {
    needs.push({ subject: { type: "line", line }, level: "sensitive", what: "The command leaves the sandbox" });
  }
  const forFiles = access.leavesSandbox ? { ...circumstances, flaw: "it is left" } : circumstances;
  for (const redirect of line.redirects) needs.push(...redirectNeeds(redirect, line, forFiles));
  return needs;
}

function lineNeed(line: ShellLine): Need {
  const subject = { type: "line", line } as const;
  if (FORK_BOMB.test(line.text)) {
    return { subject, level: "catastrophic", what: "The command starts itself without end" };
  }
  if (line.problem) return { subject, level: "sensitive", what: `The command cannot be parsed (${line.problem})` };
  return { subject, level: "free", what: "The command" };
}

function redirectNeeds(
  { type, target, cwd }: ShellLine["redirects"][number],
  line: ShellLine,
  { territory, flaw, level }: Circumstances,
): Need[] {
  if (NOT_A_FILE.test(target.value)) return [];
  if (!isFileName(target)) {
    const what = `The command ${type}s a file that only the shell can name, ${oneLine(target.text)}`;
    return [{ subject: { type: "redirect", line }, level: !flaw && type === "read" ? "free" : level, what }];
  }
  const path = resolve(cwd, target.value);
  // A file that is yet to be made holds no secret.
  const need = territory.need(type, path, { mindsSecrets: reachable(() => kindOf(path)) !== undefined });
  if (type === "write" && DISK.test(target.value)) return [{ ...need, level: "catastrophic" }];
  if (flaw) return [need];
  if (type === "read") return [{ ...need, level: "free" }];
  if (need.level !== "beyond") return [need];
  // The sandbox stops a write outside the workspace, or sends it to the private temporary folder. But after a `cd` that
  // fails, a relative name stays inside.
  return [{ ...need, level: isAbsolute(target.value) ? "free" : level }];
}
