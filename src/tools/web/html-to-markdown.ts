type Element = HTMLRewriterTypes.Element;

/** What to do at an element's start. What it returns is done at the element's end. */
type Rule = (page: Page, element: Element) => (() => void) | void;

/** What is only hidden stays: manuals keep their other tabs and their folded answers so. */
const SKIPPED = "script, style, noscript, template, svg, iframe, nav, footer, select, pre button, [role=navigation]";
const MAX_INDENT = 40;
const PIECE_BYTES = 8192;

/** Markdown as it is being written. Breaks and opening marks wait for text, so that empty elements leave nothing. */
class Page {
  readonly pieces: string[] = [];
  readonly lists: { next?: number }[] = [];
  skipping: number = 0;
  inCode: boolean = false;
  inCell: boolean = false;
  /** What each line starts with, inside lists and quotes. */
  indent: string = "";
  #breaks = 0;
  #space = false;
  #opening = "";
  #indentAtBreak = "";

  constructor(public url: URL) {}

  break(count: number): void {
    if (this.inCell || this.#opening) this.#space = true;
    else this.#breaks = Math.max(this.#breaks, count);
  }

  /** Opens a mark at the next text. The function that it returns closes it, if any text came. */
  open(opening: string, closing: string = ""): () => void {
    const [before, length] = [this.#opening, this.pieces.length];
    if (!before) this.#indentAtBreak = this.indent;
    this.#opening += opening;
    return () => {
      if (this.pieces.length === length) this.#opening = before;
      else this.pieces.push(closing);
    };
  }

  write(text: string): void {
    const indent = this.#opening ? this.#indentAtBreak : this.indent;
    const gap = this.#breaks > 0 ? "\n".repeat(this.#breaks) + indent : this.#space ? " " : "";
    this.pieces.push(gap + this.#opening + text);
    [this.#breaks, this.#space, this.#opening] = [0, false, ""];
  }

  text(text: string): void {
    if (this.inCode) return void this.pieces.push(text);
    const words = text.replace(/\s+/g, " ");
    this.#space ||= words.startsWith(" ");
    if (words.trim()) this.write(this.inCell ? words.trim().replaceAll("|", "\\|") : words.trim());
    this.#space ||= words.endsWith(" ");
  }

  /** Some highlighters give each line an element of its own, and no line end. */
  endCodeLine(): void {
    if (this.inCode && /[^\n]$/.test(this.pieces.at(-1) ?? "")) this.pieces.push("\n");
  }

  /** An address that the model can fetch, or nothing for a script, embedded data or a place on this page. */
  address(element: Element, attribute: string): string | undefined {
    const written = decodeEntities(element.getAttribute(attribute) ?? "#");
    const url = written.startsWith("#") ? null : URL.parse(written, this.url);
    return url && /^(https?|mailto):$/.test(url.protocol) ? url.href : undefined;
  }
}

const block = (breaks: number): Rule => (page) => {
  page.break(breaks);
  return () => page.break(breaks);
};
const marked = (mark: string): Rule => (page) => page.open(mark, mark);
const indented = (page: Page, more: string): () => void => {
  const { indent } = page;
  page.indent = (indent + more).slice(0, MAX_INDENT);
  return () => page.indent = indent;
};

/** Several rules may meet one element. Items, rows and cells need not be closed, so their parents set things right. */
const RULES: Record<string, Rule> = {
  "title, p, h1, h2, h3, h4, h5, h6, blockquote, dl, table, figure, section, article, hr": block(2),
  "div, br, dt, dd, summary, header, main, aside, caption": block(1),
  "h1, h2, h3, h4, h5, h6": (page, { tagName }) => page.open(`${"#".repeat(Number(tagName[1]))} `),
  "strong, b": marked("**"),
  "em": marked("*"),
  "del, s": marked("~~"),
  "sup": (page) => page.open("^"),
  "base[href]": (page, element) => void (page.url = new URL(page.address(element, "href") ?? page.url)),
  "code, kbd": marked("`"),
  "blockquote": (page) => indented(page, "> "),
  "a": (page, element) => {
    const address = page.address(element, "href");
    return address ? page.open("[", `](${address})`) : undefined;
  },
  "img[alt]": (page, element) => {
    const words = decodeEntities(element.getAttribute("alt") ?? "").trim();
    if (words) page.write(`![${words}](${page.address(element, "src") ?? ""})`);
  },
  "ul, ol": (page, element) => {
    const restore = indented(page, page.lists.length > 0 ? "   " : "");
    const breaks = page.lists.length > 0 ? 1 : 2;
    page.break(breaks);
    page.lists.push({ next: element.tagName === "ol" ? Number(element.getAttribute("start")) || 1 : undefined });
    return () => {
      page.lists.pop();
      page.break(breaks);
      restore();
    };
  },
  "li": (page) => {
    const list = page.lists.at(-1);
    page.break(1);
    return page.open(list?.next === undefined ? "- " : `${list.next++}. `);
  },
  "table": (page) => () => page.inCell = false,
  "tr": (page) => {
    page.inCell = false;
    page.break(1);
  },
  "td, th": (page) => {
    page.text(" ");
    page.write("|");
    page.text(" ");
    page.inCell = true;
  },
  "pre": (page) => {
    page.inCell = false;
    page.break(2);
    page.write("");
    const start = page.pieces.length;
    page.inCode = true;
    return () => {
      const code = page.pieces.splice(start).join("").replace(/^\r?\n/, "").trimEnd();
      const fence = code.includes("```") ? "~~~~" : "```";
      page.pieces.push(`${fence}\n${code}\n${fence}`);
      page.inCode = false;
      page.break(2);
    };
  },
};

/** A page's text for a model to read: no scripts, menus or footers, and links that can be fetched. */
export async function htmlToMarkdown(html: string, url: URL, signal?: AbortSignal): Promise<string> {
  const page = new Page(url);
  const rewriter = new HTMLRewriter();
  let text = "";
  let endings: (() => void)[] = [];

  function apply(rule: Rule, element: Element): void {
    const end = rule(page, element);
    if (!end) return;
    if (!element.canHaveContent) return end();
    // An element keeps only the last handler that it is given.
    const own = endings;
    own.unshift(end);
    element.onEndTag(() => own.splice(0).forEach((each) => each()));
  }

  function skip(): () => void {
    page.skipping++;
    return () => page.skipping--;
  }

  rewriter.on("*", { element: () => void (endings = []) });
  rewriter.on(SKIPPED, { element: (element) => apply(skip, element) });
  rewriter.on("pre br", { element: () => page.text("\n") });
  rewriter.on("pre div", { element: () => page.endCodeLine() });
  for (const [selector, rule] of Object.entries(RULES)) {
    rewriter.on(selector, { element: (element) => page.skipping || page.inCode ? undefined : apply(rule, element) });
  }
  rewriter.onDocument({
    text(chunk): void {
      if (!page.skipping) text += chunk.text;
      if (!chunk.lastInTextNode) return;
      if (text) page.text(decodeEntities(text));
      text = "";
    },
  });
  await rewriter.transform(new Response(inPieces(html, signal))).bytes();
  return page.pieces.join("").trim();
}

/** Badly nested tags can keep the parser busy for minutes, so it is fed in pieces, and can be stopped between them. */
function inPieces(html: string, signal: AbortSignal | undefined): ReadableStream<Uint8Array> {
  let rest = Buffer.from(html);
  return new ReadableStream({
    async pull(stream): Promise<void> {
      await new Promise(setImmediate);
      signal?.throwIfAborted();
      if (rest.length === 0) return stream.close();
      stream.enqueue(rest.subarray(0, PIECE_BYTES));
      rest = rest.subarray(PIECE_BYTES);
    },
  });
}

/** HTMLRewriter leaves entities as they are written. Markdown has the same ones, so its parser holds the table. */
function decodeEntities(text: string): string {
  return text.replace(/&#?[a-z\d]{1,32};/gi, (entity) => Bun.markdown.render(entity, {}));
}
