export interface MemoryText {
  /** Without its block comments. */
  text: string;
  /** What follows each `@` outside code and comments, in order. */
  imports: string[];
}

const FENCE = /^[ \t]*(?:(?:[-*+]|\d+[.)]|>)[ \t]+)?(`{3,}(?=[^`]*$)|~{3,})(.*)$/;
const SPAN_OR_COMMENT = /``.*?``|`[^`]*`|<!--.*?(?:-->|$)/g;
const IMPORT = /(?<=^|[\s(*_])@("[^"]+"|(?:\\ |\S)+)/g;

/** Reads the body of a memory file, in one pass over its lines. */
export function parseMemory(body: string): MemoryText {
  const kept: string[] = [];
  const imports: string[] = [];
  let fence: string | undefined;
  let comment: string[] | undefined;
  for (let line of body.split("\n")) {
    if (!fence && (comment || /^ {0,3}<!--/.test(line))) {
      const end = line.indexOf("-->");
      (comment ??= []).push(line);
      if (end < 0) continue;
      comment = undefined;
      line = line.slice(end + "-->".length).trimStart();
      if (!line) continue;
    }
    kept.push(line);
    const [, marker, rest = ""] = FENCE.exec(line) ?? [];
    if (fence) fence = marker?.startsWith(fence) && !rest.trim() ? undefined : fence;
    else if (marker) fence = marker;
    else if (line.includes("@")) {
      for (const [, name = ""] of line.replace(SPAN_OR_COMMENT, " ").matchAll(IMPORT)) imports.push(name);
    }
  }
  // A comment that is never closed would take the rest of the rules with it.
  return { text: kept.concat(comment ?? []).join("\n").trim(), imports };
}

/** The paths that an import may mean, likeliest first: prose leaves punctuation on it, and links an anchor. */
export function spellingsOf(name: string): string[] {
  const path = name.replace(/^"(.*)"$/, "$1").replaceAll("\\ ", " ");
  const bare = path.replace(/#.*/, "").replace(/[.,;:!?)*_。，、）]{1,8}$/, "");
  return [...new Set([path, bare, bare.replaceAll("\\", "/")])].filter(Boolean);
}
