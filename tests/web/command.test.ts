import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { fromFragment, toFragment } from "../../src/web/invitation.ts";
import { startWeb } from "../support/browser.ts";
import { httpClient, startDaemon } from "../support/hosting.ts";
import { storeSession } from "../support/long-session.ts";
import { serveModel } from "../support/model-server.ts";
import { makePlace, until } from "../support/place.ts";

test("web stops the daemon that it started, and leaves one that it joined", async () => {
  const place = makePlace();
  const own = await startWeb(place);
  const second = await startWeb(place);
  expect((await second.done).code).toBe(0);
  expect(second.address).toBe(own.address);
  own.child.kill("SIGINT");
  expect((await own.done).code).toBe(0);
  expect(place.exists("~/.sharpclaw/daemon/socket")).toBe(false);

  await startDaemon(place);
  const joined = await startWeb(place);
  await joined.done;
  expect((await fetch(joined.origin)).headers.get("content-security-policy")).toContain("default-src 'none'");
  expect((await fetch(`${joined.origin}/v1/sessions`)).status).toBe(401);
  expect((await fetch(`${joined.origin}/constructor`)).status).toBe(401);
});

test("a port that is taken is an error, and no daemon stays behind", async () => {
  const place = makePlace();
  const { port } = new URL((await serveModel()).url);
  const { code, stderr } = await place.cli(["web", "--no-open", "--port", port]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(`Cannot listen on port ${port}`)]);
  expect(place.exists("~/.sharpclaw/daemon/socket")).toBe(false);
});

test("the browser is started on a link that holds no token and works once", async () => {
  const place = makePlace();
  place.write("~/browser", `#!/bin/sh\necho "$1" > "$HOME/link.new" && mv "$HOME/link.new" "$HOME/link"\n`, 0o755);
  const { seen } = place.start(["web", "--port", "0"], { env: { BROWSER: place.at("~/browser") } });
  await until(() => place.exists("~/link") && seen.stdout);
  const link = place.read("~/link").trim();
  const follow = () => fetch(link, { redirect: "manual" }).then(({ headers }) => headers.get("location"), () => null);
  expect(link).not.toContain(fromFragment(new URL(seen.stdout).hash).token);
  expect(await follow()).toBe(seen.stdout.trim());
  expect(await follow()).toBeNull();
});

test("--continue names the session to show, and later sessions are new", async () => {
  const place = makePlace();
  const id = await storeSession(place, { turns: 1 });
  const web = await startWeb(place, { args: ["--continue"], env: (await serveModel()).env });
  expect(fromFragment(new URL(web.address).hash).session).toBe(id);
  expect((await httpClient(web.origin, web.token).post("sessions")).id).not.toBe(id);
});

test("an invitation survives the address bar, whatever its folder and flags hold", () => {
  const text = fc.string({ unit: "grapheme", minLength: 1 });
  fc.assert(fc.property(text, text, (cwd, systemPrompt) => {
    const invitation = { token: "a-b_c", cwd, options: { systemPrompt } };
    expect(fromFragment(new URL(`http://localhost/${toFragment(invitation)}`).hash)).toEqual(invitation);
  }));
});
