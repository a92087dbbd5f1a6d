/** What a page with scripts adds to the shared rendering: colours in code, line numbers, and buttons that copy. */
import { tokenizeWith } from "@speed-highlight/core/tokenize";
import { grammarOf, LANGUAGES } from "../../../render/grammars.ts";
import { attempt, toasts } from "../state/toasts.ts";

/** Longer code goes without colour. */
const MAX_COLOURED = 20_000;
/** Header lines that add nothing to the file's name. An unusual mode does. */
const SAID_ABOVE = /^(diff |--- |\+\+\+ |\w+ file mode 100644|@@ -[01]\b)/;

/** `path` is the file that a diff is about. */
export function decorate(root: ParentNode, path: string = ""): void {
  for (const code of root.querySelectorAll("pre > code")) {
    code.replaceChildren(...coloured(code.textContent, code.className.replace("language-", "")));
    const block = element("div", "code", "");
    code.parentElement?.replaceWith(block);
    block.append(code.parentElement ?? code, copyButton(code));
  }
  for (const diff of root.querySelectorAll<HTMLElement>(".diff")) {
    if (diff.querySelector(".hunk")) numberLines(diff, path);
  }
}

function element(tag: string, className: string, textContent: string): HTMLElement {
  return Object.assign(document.createElement(tag), { className, textContent });
}

function coloured(text: string, language: string): (Node | string)[] {
  const grammar = grammarOf(language);
  if (!grammar || text.length > MAX_COLOURED) return [text];
  const pieces: (Node | string)[] = [];
  tokenizeWith(text, grammar, (piece, token) => {
    if (piece) pieces.push(token ? element("span", `token-${token}`, piece) : piece);
  }, { languages: LANGUAGES });
  const whole = pieces.map((piece) => typeof piece === "string" ? piece : piece.textContent).join("");
  return whole === text ? pieces : [text];
}

function numberLines(diff: HTMLElement, path: string): void {
  diff.classList.add("numbered");

  const language = diff.textContent.length > MAX_COLOURED ? "" : path.split(/[./]/).at(-1) ?? "";
  let [before, after] = [0, 0];
  for (const line of diff.querySelectorAll<HTMLElement>(":scope > span")) {
    const text = line.textContent;
    if (line.className === "hunk") [before = 0, after = 0] = /-(\d+)\S* \+(\d+)/.exec(text)?.slice(1).map(Number) ?? [];
    if (line.className === "hunk" || line.className === "meta") {
      line.hidden = path !== "" && SAID_ABOVE.test(text);
      continue;
    }
    line.dataset.line = String(line.className === "removed" ? before : after);
    if (line.className !== "added") before++;
    if (line.className !== "removed") after++;
    line.replaceChildren(element("span", "sign", text.charAt(0)), ...coloured(text.slice(1), language));
  }
}

function copyButton(code: Element): HTMLElement {
  const button = element("button", "copy", "Copy");
  button.onclick = (): Promise<void> =>
    attempt(() => navigator.clipboard.writeText(code.textContent).then(() => toasts.show("Copied.")));
  return button;
}
