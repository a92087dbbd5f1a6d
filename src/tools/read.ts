import { closeSync } from "node:fs";
import * as v from "valibot";
import { isImagePath, readImage } from "../platform/images.ts";
import { defineTool, type Prepared } from "../protocol/define-tool.ts";
import { textOutput, type Tool, type ToolOutput } from "../protocol/tool.ts";
import { optionalCount } from "./fields.ts";
import type { FileScope } from "./files/file-scope.ts";
import { openReal } from "./files/open.ts";
import type { PageRequest } from "./files/page.ts";
import { readPage } from "./files/read-text.ts";
import { afterShowing } from "./files/seen.ts";
import { existingTarget, realFile, type Target, withRemarks } from "./files/target.ts";

const DEFAULT_LINES = 2000;

export function readTool(scope: FileScope): Tool {
  return defineTool({
    name: "Read",
    description: "Read a text file, with line numbers, or an image. offset and limit count lines.",
    input: v.object({ file_path: v.string(), offset: optionalCount(), limit: optionalCount() }),
    prepare(input): Prepared {
      const target = existingTarget(input.file_path, scope);
      const range = { first: input.offset || 1, limit: input.limit || DEFAULT_LINES };
      return {
        input: { ...input, file_path: target.path },
        title: target.name,
        access: target.access("read"),
        run: ({ signal }) =>
          isImagePath(target.path)
            ? showImage(target)
            : showText(target, { ...range, room: scope.room() }, scope, signal),
      };
    },
  });
}

async function showImage(target: Target): Promise<ToolOutput> {
  const fd = openReal(realFile(target));
  const image = await readImage(target.path, Bun.file(fd)).finally(() => closeSync(fd));
  const caption = withRemarks(`The image ${target.name}`, target.remark);
  return { content: [{ type: "text", text: caption }, image], data: { filePath: target.path } };
}

async function showText(
  target: Target,
  request: PageRequest,
  scope: FileScope,
  signal: AbortSignal,
): Promise<ToolOutput> {
  const path = realFile(target);
  const page = await readPage(path, request, signal);
  const { last, clipped, isEnd, lines } = page;
  const shownWhole = { first: request.first, last: clipped ? clipped - 1 : last, isEnd: isEnd && !clipped };
  const hash = page.hash && afterShowing(scope.seen(path), page.hash, shownWhole);
  const text = withRemarks(
    page.text,
    target.remark,
    lines === 0 && "The file is empty.",
    page.isLegacy && "Not UTF-8: shown as Windows-1252. Edits keep its bytes.",
    clipped !== undefined && `Line ${clipped} is too long, and was cut. Search it with Grep and -o.`,
    !isEnd && `${lines === undefined ? "More follows" : `${lines} lines in all`}. Go on with offset ${last + 1}.`,
  );
  return textOutput(text, { seen: hash ? { path, hash } : undefined, data: { filePath: target.path } });
}
