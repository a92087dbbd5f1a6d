import { expect, test } from "bun:test";
import { readdirSync, statSync } from "node:fs";
import { logIn } from "../../../src/extensions/mcp/login.ts";
import { makePlace, onTestEnd, until } from "../../support/place.ts";
import { testServer } from "./test-server.ts";
import { use, withServer } from "./with-server.ts";

function listen(options) {
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, ...options });
  onTestEnd(() => server.stop(true));
  return { server, url: `http://127.0.0.1:${server.port}` };
}

function eventStream(start) {
  const body = new ReadableStream({
    start: (stream) => void start((text) => stream.enqueue(`${text}\n\n`), () => stream.close()),
  });
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}

/** One server on /mcp, /sse and /ws. `gate` may answer in its place. */
function remoteServer(gate = (_request) => undefined) {
  const state = { session: "first", calls: 0 };
  let takeSse;
  const listening = listen({
    websocket: {
      message: (socket, data) => testServer((answer) => socket.send(JSON.stringify(answer)))(JSON.parse(data)),
    },
    async fetch(request, server) {
      const { pathname } = new URL(request.url);
      const early = gate(request);
      if (early) return early;
      if (pathname === "/ws") return void server.upgrade(request);
      if (pathname === "/sse") {
        return eventStream((send) => {
          takeSse = testServer((answer) => send(`data: ${JSON.stringify(answer)}`));
          send("event: endpoint\ndata: /post");
        });
      }
      if (request.method !== "POST") return new Response(null, { status: 405 });
      const message = await request.json();
      if (pathname === "/post") void takeSse(message);
      if (pathname === "/post" || message.id === undefined) return new Response(null, { status: 202 });
      if ((request.headers.get("mcp-session-id") ?? state.session) !== state.session) {
        return new Response(null, { status: 404 });
      }
      if (message.method === "tools/call") state.calls++;
      const response = eventStream((send, close) => {
        send(": open");
        return testServer((answer) => send(`data: ${JSON.stringify(answer)}`))(message).then(close);
      });
      response.headers.set("mcp-session-id", state.session);
      return response;
    },
  });
  return { ...listening, state };
}

const refuse = (headers = {}) => new Response("no", { status: 401, headers });

test.each(["/mcp", "/sse", "/ws"])("a server on %s gets its headers and is called", async (path) => {
  const { url } = remoteServer(({ headers }) =>
    headers.get("a") === "1" && headers.get("b") === "2" ? undefined : refuse()
  );
  const address = (path === "/ws" ? url.replace("http", "ws") : url) + path;
  const server = { url: address, headers: { a: "1" }, headersHelper: `echo '{"b": "2"}'` };
  const { session, model } = await withServer(server, { replies: [use("echo", { text: "far" })] });
  await session.prompt("Go.");
  expect(model.results()[0]).toStartWith("echo: far");
});

test("a forgotten session is opened anew, and the call is made once", async () => {
  const { url, state } = remoteServer();
  const replies = (_, number) => number === 0 ? (state.session = "second", use("echo", { text: "again" })) : undefined;
  const { session, model } = await withServer({ url: `${url}/mcp` }, { replies });
  await session.prompt("Go.");
  expect([model.results()[0], state.calls]).toEqual([expect.stringContaining("echo: again"), 1]);
});

test("a call fails soon when its server dies", async () => {
  const { url, state, server } = remoteServer();
  const { session } = await withServer({ url: `${url}/mcp` }, { replies: [use("hang")] });
  const turn = session.prompt("Go.");
  await until(() => state.calls > 0);
  await server.stop(true);
  await turn;
  expect(session.state.messages.find(({ role }) => role === "tool").isError).toBe(true);
});

test("a refusal of the side stream does not hide that a login is needed", async () => {
  let posts = 0;
  const { url } = remoteServer(({ method }) => {
    // After the handshake come the two lists, which are answered late, and then the check that the server lives.
    if (method === "POST" && ++posts <= 2) return undefined;
    return method === "POST" && posts <= 4 ? Bun.sleep(100).then(() => refuse()) : refuse();
  });
  const { session, notices } = await withServer({ url: `${url}/mcp` });
  await session.prompt("Go.");
  expect(notices()).toContain("It needs a login");
});

test("offline, a public server is not tried", async () => {
  const { session, notices } = await withServer({ url: "https://mcp.invalid/" }, { offline: true });
  await session.prompt("Go.");
  expect(notices()).toContain("--offline rules out mcp.invalid");
});

test("a login is kept privately and refreshed, and the server's headers stay with the server", async () => {
  const seen = { paths: [], headers: [], token: 0, valid: "" };
  const authority = listen({
    fetch(request) {
      const { pathname, searchParams: query, origin } = new URL(request.url);
      seen.paths.push(pathname);
      seen.headers.push(...request.headers.keys());
      if (pathname === "/register") return Response.json({ client_id: "c", redirect_uris: [] });
      if (pathname === "/authorize") {
        return Response.redirect(`${query.get("redirect_uri")}?code=c&state=${query.get("state")}`);
      }
      if (pathname === "/token") {
        return Response.json({
          access_token: seen.valid = `t${++seen.token}`,
          refresh_token: "r",
          token_type: "Bearer",
        });
      }
      return Response.json({
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ["code"],
      });
    },
  });
  const { url } = remoteServer((request) => {
    if (request.url.endsWith("/about")) {
      return Response.json({ resource: `${url}/mcp`, authorization_servers: [authority.url] });
    }
    if (request.headers.get("authorization") === `Bearer ${seen.valid}`) return undefined;
    return refuse({ "www-authenticate": `Bearer resource_metadata="${url}/about"` });
  });
  const place = makePlace();
  const server = { url: `${url}/mcp`, headers: { "x-secret": "1" } };

  const before = await withServer(server, { place });
  await before.session.prompt("Go.");
  expect(before.notices()).toContain("Run: sharpclaw mcp login s");
  expect(seen.paths).toEqual([]);

  const statuses = [];
  async function browse(address) {
    statuses.push((await fetch(`${new URL(address).searchParams.get("redirect_uri")}?code=forged&state=x`)).status);
    await fetch(address);
  }
  const launch = { transport: "http", url: new URL(server.url), headers: server.headers, oauth: {} };
  await logIn(launch, place.at("~/.sharpclaw"), browse, new AbortController().signal);
  const [file] = readdirSync(place.at("~/.sharpclaw/mcp-logins"));
  expect([statuses, statSync(place.at(`~/.sharpclaw/mcp-logins/${file}`)).mode & 0o777]).toEqual([[400], 0o600]);

  const replies = (_, number) => number === 0 ? (seen.valid = "expired", use("echo", { text: "in" })) : undefined;
  const after = await withServer(server, { place, replies });
  await after.session.prompt("Go.");
  expect(after.model.results()[0]).toStartWith("echo: in");
  expect(place.read(`~/.sharpclaw/mcp-logins/${file}`)).toContain('"t2"');
  expect(seen.headers).not.toContain("x-secret");
});

test("a server on this machine is reached past the proxy", async () => {
  const proxy = listen({ fetch: () => new Response("", { status: 502 }) });
  const mcpServers = { near: { url: `${remoteServer().url}/mcp` } };
  const { cli } = makePlace({ "~/.sharpclaw/settings.json": { mcpServers } }, { git: false });
  expect((await cli(["mcp", "test", "near"], { env: { HTTP_PROXY: proxy.url } })).stdout).toContain("is connected");
});
