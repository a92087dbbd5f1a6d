import { Marked, type Tokens } from "marked";
import { once } from "../platform/once.ts";
import { renderDiff } from "./diff.ts";
import { escapeHtml } from "./escape.ts";

/** Some shapes of text take the parser far more than linear time. */
const MAX_LENGTH = 100_000;
const SAFE_LINK = /^(https?:\/\/|mailto:)/i;

/** Each mark of emphasis may search the rest of its paragraph for its end. Past this many characters, marks are text. */
const EMPHASIS_BUDGET = 3_000_000;
let emphasisLeft = 0;

function link(href: string, label: string): string {
  return SAFE_LINK.test(href)
    ? `<a href="${escapeHtml(href)}" target="_blank" rel="noopener noreferrer">${label}</a>`
    : label;
}

const parser = once(() =>
  new Marked({
    gfm: true,
    // Raw HTML is not recognised at all, so it is escaped like any other text.
    tokenizer: {
      html: () => undefined,
      tag: () => undefined,
      // False hands the text to the usual rule.
      emStrong: (rest: string) => /^[*_]/.test(rest) && (emphasisLeft -= rest.length) > 0 ? false : undefined,
    },
    renderer: {
      link({ href, tokens }: Tokens.Link): string {
        return link(href, this.parser.parseInline(tokens));
      },
      // Loading an image would tell its host who reads the page, and whatever the address holds.
      image: ({ href, text }: Tokens.Image): string => link(href, escapeHtml(`[image: ${text || href}]`)),
      code({ text, lang = "" }: Tokens.Code): string {
        const language = /^[\w+#]+/.exec(lang)?.[0];
        if (language === "diff") return renderDiff(text);
        return `<pre><code${language ? ` class="language-${language}"` : ""}>${escapeHtml(text)}</code></pre>\n`;
      },
    },
  })
);

/** Markdown from anyone, as HTML that runs nothing and loads nothing. */
export function renderMarkdown(text: string): string {
  emphasisLeft = EMPHASIS_BUDGET;
  try {
    if (text.length <= MAX_LENGTH) return parser().parse(text, { async: false });
  } catch {
    // Nesting too deep for the stack.
  }
  return `<div class="plain">${escapeHtml(text)}</div>`;
}
