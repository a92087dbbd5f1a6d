import { homedir } from "node:os";
import { kindOf } from "../platform/files.ts";
import { isImagePath, readImage } from "../platform/images.ts";
import { expandPath } from "../platform/paths.ts";
import { wordsOf } from "../platform/words.ts";
import { errorMessage } from "../protocol/errors.ts";
import type { ImageBlock } from "../protocol/message.ts";
import { type Entry, notice } from "../render/entry.ts";

/** In a longer text, such as a pasted log, a path is more likely to be mentioned than meant, so it needs an @. */
const SHORT_PROMPT = 1000;

/** The images that a prompt names by path, as a terminal writes it when a file is dropped on it. */
export function attachedImages(prompt: string, cwd: string): Promise<{ image?: ImageBlock; report: Entry }[]> {
  const names = wordsOf(prompt)
    .filter((word) => word.length < SHORT_PROMPT && (word.startsWith("@") || prompt.length <= SHORT_PROMPT))
    .map((word) => word.replace(/^@|[,.;:?!]+$/g, ""))
    .filter(isImagePath);
  const paths = new Map(names.map((name) => [expandPath(name, cwd, homedir()), name]));
  const found = [...paths].filter(([path]) => kindOf(path) === "file");
  return Promise.all(found.map(([path, name]) =>
    readImage(path).then(
      (image) => ({ image, report: notice(`Attached ${name}`) }),
      (error) => ({ report: notice(`Not attached: ${errorMessage(error)}`, "warning") }),
    )
  ));
}
