import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { readFileSync } from "node:fs";
import { refusePrivate, webUrl } from "../../src/tools/web/address.ts";
import { htmlToMarkdown } from "../../src/tools/web/html-to-markdown.ts";
import { webFetchTool } from "../../src/tools/web-fetch.ts";
import { makePlace, onTestEnd } from "../support/place.ts";
import { call, openScripted, scriptedModel } from "../support/scripted-model.ts";
import { runAction } from "./use-tools.ts";

function serve(answer) {
  const requests = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: (request) => (requests.push({ url: request.url, headers: request.headers }), answer(new URL(request.url))),
  });
  onTestEnd(() => server.stop(true));
  return { requests, port: server.port, url: `http://127.0.0.1:${server.port}` };
}

const html = (body, type = "text/html", status = 200) =>
  new Response(body, { status, headers: { "content-type": type } });

/** Every name leads to this machine, so that no test can reach another. */
function fetchWith(url, { prompt = undefined, ...more } = {}) {
  const scope = {
    env: {},
    outputFolder: makePlace({}, { git: false }).root,
    room: () => 1000,
    mask: (text) => text,
    mayBePrivate: () => true,
    lookUp: async () => ["127.0.0.1"],
    ...more,
  };
  return runAction(() => webFetchTool(scope).prepare({ url, prompt }));
}

test.each([
  ["<h2>A &amp; B</h2><p>one\n  two<p>three<br>four", "## A & B\n\none two\n\nthree\nfour"],
  ["<nav><a href=/x>menu</a></nav><script>1<2</script>yes<svg/><footer>no</footer>", "yes"],
  ["<h3><button>How?</button></h3><p hidden>So.<p>End", "### How?\n\nSo.\n\nEnd"],
  ["<pre><button>Copy</button><div>one</div><div>two\n</div><div>three</div></pre>", "```\none\ntwo\nthree\n```"],
  ["10<sup>3</sup> for <del>$5</del> $4", "10^3 for ~~$5~~ $4"],
  ["<base href=/d/><a href=x>x</a>", "[x](https://example.com/d/x)"],
  [
    "<a href='../b?x=1&amp;y'> <b>bold</b> </a>and <a href=#top>top</a><a href=/e></a>",
    "[**bold**](https://example.com/b?x=1&y) and top",
  ],
  ["<ul><li><p>a</p><ol start=3><li>b<li>c</ol><li>d</ul>e", "- a\n\n   3. b\n   4. c\n- d\n\ne"],
  [
    "<pre><code><b>if</b> a &lt; b:\n    c<br>d\n</code></pre>use <code>c</code>",
    "```\nif a < b:\n    c\nd\n```\n\nuse `c`",
  ],
  ["<table><tr><th>a<th>b<tr><td><p>1|2</p><td>3</table>end", "| a | b\n| 1\\|2 | 3\n\nend"],
  ["a<blockquote><p>said</p></blockquote><img alt='A cat' src='data:,x'>", "a\n\n> said\n\n![A cat]()"],
])("%j becomes Markdown", async (page, markdown) => {
  expect(await htmlToMarkdown(page, new URL("https://example.com/a/"))).toBe(markdown);
});

test("no tangle of tags loses or reorders words", async () => {
  const names = ["p", "div", "ul", "li", "table", "tr", "td", "pre", "b", "h1", "blockquote", "a", "code"];
  const tag = fc.constantFrom(...names.flatMap((name) => [`<${name}>`, `</${name}>`]), "");
  await fc.assert(fc.asyncProperty(fc.array(tag, { maxLength: 30, size: "max" }), async (tags) => {
    const words = tags.map((_, index) => `w${index}x`);
    const markdown = await htmlToMarkdown(
      tags.map((each, index) => each + words[index]).join(""),
      new URL("https://example.com"),
    );
    expect(markdown.match(/w\d+x/g) ?? []).toEqual(words);
  }));
});

test("a long page keeps its characters whole, and its conversion can be stopped", async () => {
  const url = new URL("https://example.com");
  expect(await htmlToMarkdown("<p>é😀&amp;".repeat(5000), url)).toBe(Array(5000).fill("é😀&").join("\n\n"));
  const tangle = "<div>".repeat(300_000) + "</b>".repeat(300_000);
  await expect(htmlToMarkdown(tangle, url, AbortSignal.timeout(20))).rejects.toThrow("timed out");
});

test("every spelling of a private address is refused, by the check alone", () => {
  const refuse = (host, addresses = []) => () => refusePrivate(host, addresses, { mayBePrivate: () => false });
  const hosts = [
    "localhost",
    "a.localhost.",
    "2130706433",
    "0x7f.1",
    "0",
    "[::ffff:10.0.0.1]",
    "169.254.1.1",
    "[fd00::1]",
  ];
  for (const host of hosts) expect(refuse(webUrl(`http://${host}/`).hostname)).toThrow("private address");
  expect(refuse("example.com", ["203.0.113.1", "192.168.0.1"])).toThrow("private address");
  expect(refuse("example.com", ["203.0.113.1", "2001:db8::1"])).not.toThrow();
  for (const url of ["file:///a", "s3://a/b", "data:,a", "https://a:b@example.com"]) {
    expect(() => webUrl(url)).toThrow();
  }
});

test("a public name that leads to a private address is refused, on a redirect too", async () => {
  const { port, requests } = serve(() => Response.redirect("/next"));
  const url = `http://docs.example.com:${port}/`;
  expect((await fetchWith(url, { mayBePrivate: () => false })).text).toContain("private address");
  expect(requests).toEqual([]);
  expect((await fetchWith(url, { mayBePrivate: () => requests.length === 0 })).text).toContain("private address");
  expect(requests.map(({ headers }) => headers.get("host"))).toEqual([`docs.example.com:${port}`]);
});

test("a redirect is followed on its own site only", async () => {
  const other = serve(() => html("other"));
  const places = { "/old": "/new", "/away": other.url, "/loop": "/loop", "/file": "file:///a" };
  const { url } = serve(({ pathname }) => places[pathname] ? Response.redirect(places[pathname]) : html("<p>here"));
  expect((await fetchWith(`${url}/old`)).text).toBe("here");
  expect((await fetchWith(`${url}/away`)).text).toContain(`moved to ${other.url}/`);
  expect((await fetchWith(`${url}/loop`)).text).toContain("more than 10 times");
  expect((await fetchWith(`${url}/file`)).text).toContain("Only http and https");
  expect(other.requests).toEqual([]);
});

test("a public host is fetched through the user's proxy", async () => {
  const proxy = serve(() => html("by proxy"));
  const more = { env: { HTTP_PROXY: proxy.url }, lookUp: async () => [], mayBePrivate: () => false };
  expect((await fetchWith("http://docs.invalid/a", more)).text).toBe("by proxy");
  expect((await fetchWith("http://docs.invalid/a", { ...more, env: { ...more.env, no_proxy: ".invalid" } })).text)
    .toContain("name was not found");
});

test("charsets, errors, binary files and endless answers are each dealt with", async () => {
  const answers = {
    "/latin": () => html(Buffer.from("<meta charset=iso-8859-1>café", "latin1")),
    "/json": () => html('{"a": "<b>"}', "application/json"),
    "/gone": () => html("<h1>Gone</h1>", "text/html", 410),
    "/zip": () => html(Buffer.alloc(9), "application/zip"),
    "/bomb": () => new Response(Bun.gzipSync(Buffer.alloc(11e6, "a")), { headers: { "content-encoding": "gzip" } }),
  };
  const { url } = serve(({ pathname }) => answers[pathname]());
  const texts = await Promise.all(Object.keys(answers).map(async (path) => (await fetchWith(url + path)).text));
  expect(texts).toEqual(["café", '"<b>"', "410.\n# Gone", "not text", "over 10 MB"].map(expect.stringContaining));
});

test("a long page gives its start and the parts asked for, and is saved whole", async () => {
  const sections = Array.from(
    { length: 99 },
    (_, n) => `<h2>Part ${n}</h2>${n === 70 ? "zebra " : ""}${"text ".repeat(50)}`,
  );
  const { text } = await fetchWith(serve(() => html(sections.join(""))).url, { prompt: "What of the zebra?" });
  expect(text).toMatch(/^## Part 0.*## Part 70\n\nzebra/s);
  expect(text.length).toBeLessThan(4200);
  expect(readFileSync(/in (\S+)\]$/.exec(text)[1], "utf8")).toContain("## Part 98");
});

test("in a session, only naming a private host allows it", async () => {
  const { url } = serve(() => html("inside"));
  async function result(options) {
    const { session, model } = await openScripted({ replies: [call("WebFetch", { url })], ...options });
    await session.prompt("Go.");
    return model.results()[0];
  }
  const files = { "~/.sharpclaw/settings.json": { web: { privateHosts: ["127.0.0.1"] } } };
  expect(await result({ permissionMode: "dangerFullAccess" })).toContain("private address");
  expect(await result({ allowedTools: ["WebFetch(domain:127.0.0.1)"] })).toBe("inside");
  expect(await result({ allowedTools: ["WebFetch"], files })).toBe("inside");
});

test("WebSearch asks SearXNG, and is offered only where it can work", async () => {
  const results = ["a.example.com", "ads.example.com", "example.org"].map((host) => ({
    url: `https://${host}/`,
    title: host,
  }));
  const { url, requests } = serve(() => Response.json({ results }));
  const files = { "~/.sharpclaw/settings.json": { web: { searxngUrl: `${url}/` } } };
  const input = { query: "a&b", allowed_domains: ["example.com"], blocked_domains: ["ads.example.com"] };
  async function run(options) {
    const { session, model } = await openScripted({
      replies: [call("WebSearch", input)],
      allowedTools: ["WebSearch"],
      ...options,
    });
    await session.prompt("Go.");
    return [
      model.requests[0].tools.map(({ name }) => name).filter((name) => name.startsWith("Web")),
      model.results()[0],
    ];
  }
  expect(await run({ files })).toEqual([["WebFetch", "WebSearch"], "a.example.com\nhttps://a.example.com/\n"]);
  expect(new URL(requests[0].url).searchParams.get("q")).toBe("a&b site:example.com");
  expect((await run({}))[0]).toEqual(["WebFetch"]);
  expect((await run({ files, offline: true }))[0]).toEqual([]);
});

test("WebSearch uses the provider's own search in a request apart", async () => {
  const replies = [call("WebSearch", { query: "news", allowed_domains: ["example.com"] }), { text: "FOUND" }];
  const provider = Object.assign(scriptedModel(replies), { searchesWeb: true });
  const { session } = await openScripted({ provider, allowedTools: ["WebSearch"] });
  await session.prompt("Go.");
  expect(provider.requests[1]).toMatchObject({ tools: [], webSearch: { allowedDomains: ["example.com"] } });
  expect(provider.results()).toEqual(["FOUND"]);
});
