import { expect, test } from "bun:test";
import { makePlace, onTestEnd } from "../support/place.ts";

/** A server that notes the path of each request. */
function listener() {
  const paths = [];
  const fetch = (request) => (paths.push(new URL(request.url).pathname), Response.json({}));
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
  onTestEnd(() => void server.stop(true));
  return { url: server.url.origin, paths };
}

test("what is meant for a local hook, collector or marketplace does not go to the user's proxy", async () => {
  const [local, proxy] = [listener(), listener()];
  const place = makePlace({
    "script.json": [{ text: "Hello." }],
    "~/.sharpclaw/settings.json": {
      hooks: { UserPromptSubmit: [{ hooks: [{ type: "http", url: `${local.url}/hook` }] }] },
      telemetry: { webhook: { url: `${local.url}/events` } },
    },
  });
  const env = { HTTP_PROXY: proxy.url, http_proxy: proxy.url };
  await place.cli(["-p", "PRIVATE", "--model", "replay/script.json"], { env });
  await place.cli(["plugins", "install", `${local.url}/marketplace.json`], { env });
  expect(proxy.paths).toEqual([]);
  expect(new Set(local.paths)).toEqual(new Set(["/hook", "/events", "/marketplace.json"]));
});
