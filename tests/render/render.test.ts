import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { renderPrompt, renderToolCard } from "../../src/render/cards.ts";
import { renderDiff } from "../../src/render/diff.ts";
import { renderMarkdown } from "../../src/render/markdown.ts";

const SAFE_TAGS =
  /^(p|a|em|strong|del|code|pre|span|div|h[1-6]|[uo]l|li|blockquote|hr|br|table|t(head|body|r|h|d)|input|details|summary|b)$/;
const SAFE_ATTRIBUTES = /^(class|target|rel|align|start|type|checked|disabled|open)$/;

/** Whatever in a piece of HTML could run or load something, as a real parser sees it. */
function hazardsIn(html) {
  const hazards = [];
  new HTMLRewriter().on("*", {
    element({ tagName, attributes }) {
      if (!SAFE_TAGS.test(tagName)) hazards.push(tagName);
      for (const [name, value] of attributes) {
        if (name === "href" ? !/^(https?:\/\/|mailto:)/i.test(value) : !SAFE_ATTRIBUTES.test(name)) {
          hazards.push(`${name}=${value}`);
        }
      }
    },
  }).transform(html);
  return hazards;
}

const hostile = fc.array(
  fc.constantFrom(
    "<script>",
    "</script>",
    "<img src=x onerror=a>",
    "<code>",
    "<pre>",
    "<a ",
    "<!--",
    "<svg/onload=a>",
    "[",
    "![",
    "](",
    ")",
    "]: ",
    "[x]",
    "javascript:a",
    "java&#115;cript:a",
    "data:text/html,a",
    "https://example.com/",
    '"',
    "'",
    " onclick=a",
    "<",
    ">",
    "`",
    "```",
    "diff",
    "\n",
    "\n\n",
    "*",
    "|",
    "-",
    "\\",
    " ",
  ),
  { maxLength: 14 },
).map((parts) => parts.join(""));

test("no text becomes markup that runs or loads anything", () => {
  expect(hazardsIn('<img src=x><a href="javascript:a" onclick=a>')).toHaveLength(4);
  fc.assert(
    fc.property(hostile, (text) => {
      const content = [{ type: "text", text }, { type: "image", mediaType: "image/png", data: `"${text}` }];
      const result = { name: text, title: text, content };
      const html = renderMarkdown(text) + renderDiff(text) + renderPrompt(content) +
        renderToolCard({ name: text, input: { [text]: text } }, result);
      expect(hazardsIn(html)).toEqual([]);
    }),
    { numRuns: 2000 },
  );
});

test("ordinary Markdown is rendered, raw HTML is shown, and an image is only a link", () => {
  const html = renderMarkdown(
    "**b** Vec<T> [docs](https://example.com/?a=1&b=2) ![cat](https://example.com/c.png)\n\n|h|\n|-|\n|c|",
  );
  for (
    const part of [
      "<strong>b</strong>",
      "Vec&lt;T&gt;",
      'href="https://example.com/?a=1&amp;b=2"',
      "[image: cat]</a>",
      "<td>c</td>",
    ]
  ) {
    expect(html).toContain(part);
  }
});

test("a removed line that looks like a header is still a removed line", () => {
  const kinds = renderDiff("--- a/q.sql\n+++ b/q.sql\n@@ -1,2 +1,1 @@\n--- note\n select\n--- a/r.sql\n").match(
    /<span[^>]*>/g,
  );
  expect(kinds.map((tag) => /"(\w+)"/.exec(tag)?.[1])).toEqual(["meta", "meta", "hunk", "removed", undefined, "meta"]);
});

test("a flood of unclosed emphasis is given up on, and the next text is not", () => {
  expect(renderMarkdown(`${"**a _".repeat(19_000)}\n\n*late*`)).toContain("*late*");
  expect(renderMarkdown("*soon*")).toContain("<em>soon</em>");
});
