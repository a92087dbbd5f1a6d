import type { Display } from "../../protocol/message.ts";
import { textOutput, type ToolOutput } from "../../protocol/tool.ts";
import type { FileScope } from "./file-scope.ts";
import { unifiedPatch } from "./patch.ts";
import { createFile, replaceFile } from "./save.ts";
import { contentHash } from "./seen.ts";
import { brokenSyntax } from "./syntax.ts";
import { type Target, withRemarks } from "./target.ts";

/** A change to one file that is ready to be saved. */
export interface Change {
  target: Target;
  /** Absent for a new file. */
  before?: string;
  after: string;
  bytes: Buffer;
  /** Whether the model knows all that the file will hold. */
  isKnown: boolean;
  summary: string;
  remarks: (string | false | undefined)[];
}

export function displayOf({ target, before, after }: Change): Display {
  return { kind: "diff", path: target.path, patch: unifiedPatch(target.name, before, after) };
}

export function applyChange(change: Change, scope: FileScope): ToolOutput {
  const { target, before, after, bytes } = change;
  const path = target.real();
  if (before === undefined) createFile(path, bytes);
  else replaceFile(path, bytes);
  const syntax = scope.mayShow(target.path) && brokenSyntax(target.path, before, after);
  return textOutput(withRemarks(change.summary, target.remark, ...change.remarks, syntax), {
    display: displayOf(change),
    seen: change.isKnown ? { path, hash: contentHash(bytes) } : undefined,
    data: { filePath: target.path, type: before === undefined ? "create" : "update", success: true },
  });
}
