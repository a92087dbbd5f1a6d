import type { SessionInfo } from "../../protocol/client.ts";
import type { PermissionMode } from "../../protocol/permission.ts";
import type { SandboxStatus } from "../../protocol/shell.ts";
import { shortCount } from "../../render/figures.ts";
import type { View } from "../../render/reduce.ts";
import { label } from "./layout.ts";
import { accent, dim, magenta, type Paint, red, yellow } from "./style.ts";

const FULL_ENOUGH_TO_WARN = 0.8;

const MODE_PAINTS: Record<PermissionMode, Paint> = {
  readOnly: accent,
  plan: accent,
  manual: accent,
  dontAsk: accent,
  acceptEdits: magenta,
  workspaceWrite: dim,
  auto: yellow,
  dangerFullAccess: red,
};

/** Model, mode, sandbox, context and cost. In a narrow window the least important go first. */
export function statusLine(info: SessionInfo, view: View, sandbox: SandboxStatus | undefined, width: number): string {
  const used = view.contextTokens / info.window;
  const isExposed = info.mode === "dangerFullAccess" || sandbox?.backend === "none";
  const context = `${Math.min(100, Math.round(used * 100))}% of ${shortCount(info.window)}`;
  const parts = [
    { rank: 3, text: dim(label(info.model, Math.max(16, Math.floor(width / 2)))) },
    { rank: 5, text: MODE_PAINTS[info.mode](info.mode) },
    isExposed ? { rank: 4, text: red("no sandbox") } : { rank: 0, text: dim(sandbox?.backend ?? "") },
    { rank: 2, text: used >= FULL_ENOUGH_TO_WARN ? yellow(context) : dim(context) },
    { rank: 1, text: view.costUsd > 0 ? dim(`$${view.costUsd.toFixed(view.costUsd < 0.1 ? 3 : 2)}`) : "" },
  ].filter(({ text }) => text);
  for (let least = 0;; least++) {
    const line = parts.filter(({ rank }) => rank >= least).map(({ text }) => text).join(dim(" · "));
    if (Bun.stringWidth(line) <= width) return line;
  }
}
