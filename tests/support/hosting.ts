import { EventSourceParserStream } from "eventsource-parser/stream";
import { RpcClient } from "../../src/server/rpc-client.ts";
import { onTestEnd, until } from "./place.ts";

/** Starts `sharpclaw daemon`, and connects to it. */
export async function startDaemon(place, { args = [], env = {} } = {}) {
  const run = place.start(["daemon", ...args], { env });
  await until(() => run.seen.stdout.includes("\n") || run.seen.stderr);
  const path = /Listening on (.*)/.exec(run.seen.stdout)?.[1];
  if (!path) throw new Error(run.seen.stderr);
  async function connect() {
    const client = await RpcClient.connect(path);
    onTestEnd(() => client.close());
    return client;
  }
  return { ...run, path, connect, client: await connect() };
}

/** Starts `sharpclaw serve`. `as("owner")` or `as("tenant-ID")` gives a client with that token. */
export async function startServer(place, { args = [], env = {} } = {}) {
  const run = place.start(["serve", "--port", "0", ...args], { env });
  await until(() => run.seen.stdout.includes("Token") || run.seen.stderr);
  const url = /Listening on (.*)/.exec(run.seen.stdout)?.[1];
  if (!url) throw new Error(run.seen.stderr);
  return { ...run, url, as: (name) => httpClient(url, place.read(`~/.sharpclaw/daemon/tokens/${name}`).trim()) };
}

export function httpClient(url, token) {
  function send(method, path, body, headers = {}) {
    const ending = new AbortController();
    onTestEnd(() => ending.abort());
    return fetch(`${url}/v1/${path}`, {
      method,
      headers: { ...token && { authorization: `Bearer ${token}` }, ...headers },
      body: body && JSON.stringify(body),
      signal: ending.signal,
    });
  }
  return {
    send,
    get: async (path) => (await send("GET", path)).json(),
    post: async (path, body = {}) => (await send("POST", path, body)).json(),
    /** Resolves once the stream is open, to a function that reads it up to an event of a type. */
    async listen(path, headers) {
      const { body } = await send("GET", path, undefined, headers);
      const reader = body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
      return async (last) => {
        const events = [];
        while (events.at(-1)?.type !== last) events.push(JSON.parse((await reader.read()).value.data));
        return events;
      };
    },
  };
}
