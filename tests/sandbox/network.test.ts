import { describe, expect, test } from "bun:test";
import { networkInterfaces } from "node:os";
import { makePlace, onTestEnd, until } from "../support/place.ts";
import { onEachBackend, openShell } from "../support/shell.ts";

/** An address of this machine that is not loopback. It stands for another machine. */
const OUTER = Object.values(networkInterfaces()).flat().find((it) => it.family === "IPv4" && !it.internal)?.address;

function serve(where = { hostname: "127.0.0.1", port: 0 }) {
  const seen = [];
  const server = Bun.serve({
    ...where,
    async fetch(request) {
      seen.push(request.url);
      return new Response(`served ${(await request.bytes()).length}`);
    },
  });
  onTestEnd(() => server.stop(true));
  return { port: server.port, seen };
}

const get = (url, options = {}) =>
  `console.log(await fetch("${url}", ${JSON.stringify(options)}).then((it) => it.text(), () => "failed"));`;
const SERVER =
  `const { port } = Bun.serve({ port: 0, fetch: () => new Response("inner") }); await Bun.write("port", port + "");`;

describe.if(process.platform === "linux")("on Linux", () =>
  onEachBackend((backend) => {
    const open = (options = {}) => openShell({ backend, ...options });

    test("a local port is refused with nobody to ask", async () => {
      const { port, seen } = serve();
      const { js } = await open();
      const hosts = ["127.0.0.1", "localhost", "0.0.0.0", "[::ffff:127.0.0.1]"];
      const result = await js(hosts.map((host) => get(`http://${host}:${port}`)).join("\n"));
      expect(result).toContain(`localhost:${port} was refused`);
      expect(seen).toEqual([]);
    });

    test("a local port costs one approval, which names it", async () => {
      const { port } = serve();
      const { js, script, questions } = await open({ approve: () => ({ allow: true, remember: "session" }) });
      expect(await js(get(`http://127.0.0.1:${port}`))).toBe("served 0");
      const blocking =
        `exec 3<>/dev/tcp/127.0.0.1/${port}; printf 'GET / HTTP/1.0\\r\\nHost: a\\r\\n\\r\\n' >&3; head -1 <&3`;
      expect(await script(blocking)).toContain("200");
      expect(questions.map(({ rule }) => rule)).toEqual([`Network(localhost:${port})`]);
    });

    test("a command's server is reached by later sandboxes and by the user, but not from other machines", async () => {
      const { js, exists, read, write } = await open();
      await js(SERVER, { run_in_background: true });
      await until(() => exists("port") && read("port"));
      const port = read("port");
      write("~/.netrc", "This makes the next command start a new sandbox.");
      expect(await js(get(`http://localhost:${port}`))).toBe("inner");
      expect(await (await fetch(`http://127.0.0.1:${port}`)).text()).toBe("inner");
      if (OUTER) await expect(fetch(`http://${OUTER}:${port}`)).rejects.toThrow();
    });

    test("a command's own Unix sockets work, and another takes an approval", async () => {
      const place = makePlace();
      const outside = [place.at("~/agent.sock"), place.at("other.sock")].map((unix) => serve({ unix }));
      let allow = false;
      const { js } = await open({ place, approve: () => ({ allow }) });
      const own = `for (const unix of [process.env.TMPDIR + "/a.sock", "b.sock", "\\0abstract-" + process.pid]) {
        Bun.serve({ unix, fetch: () => new Response("own") }).unref();
        console.log(await (await fetch("http://localhost", { unix })).text());
      }`;
      expect(await js(own)).toBe("own\nown\nown");
      const link = `require("fs").symlinkSync("${place.at("~/agent.sock")}", process.env.TMPDIR + "/b.sock");
        await fetch("http://localhost", { unix: process.env.TMPDIR + "/b.sock" }).catch(() => {});`;
      expect(await js(link + get("http://localhost", { unix: "other.sock" }))).toMatch(
        /agent.sock was refused[^]*other.sock/,
      );
      expect(outside.flatMap(({ seen }) => seen)).toEqual([]);
      allow = true;
      expect(await js(get("http://localhost", { unix: place.at("~/agent.sock") }))).toBe("served 0");
    });

    test("no datagram gets out", async () => {
      const got = [];
      const socket = await Bun.udpSocket({ hostname: "127.0.0.1", socket: { data: (_, data) => got.push(`${data}`) } });
      onTestEnd(() => socket.close());
      const { script } = await open();
      expect(await script(`echo leak >/dev/udp/127.0.0.1/${socket.port}; echo ran`)).toEndWith("ran");
      socket.send("last", socket.port, "127.0.0.1");
      await until(() => got.length > 0);
      expect(got).toEqual(["last"]);
    });

    test.if(!!OUTER)("another machine is reached only through the proxy, once allowed", async () => {
      const { port, seen } = serve({ hostname: OUTER, port: 0 });
      let allow = false;
      const { js, script } = await open({ approve: () => ({ allow }) });
      expect(await js(get(`http://${OUTER}:${port}/no`))).toContain("has not allowed");
      allow = true;
      expect(await script(`echo >/dev/tcp/${OUTER}/${port}`)).toContain("unreachable");
      expect(seen).toEqual([]);
      const post =
        `console.log(await (await fetch("http://${OUTER}:${port}", { method: "POST", body: Buffer.alloc(5e6) })).text())`;
      expect(await js(post)).toBe("served 5000000");
      const tunnel = `exec 3<>/dev/tcp/127.0.0.1/\${https_proxy##*:}
        printf 'CONNECT ${OUTER}:${port} HTTP/1.1\\r\\n\\r\\nGET / HTTP/1.0\\r\\nHost: a\\r\\n\\r\\n' >&3; cat <&3`;
      expect(await script(tunnel)).toMatch(/200 Connected[^]*served 0/);
    });

    test("only allowed domains are passed on, here to the user's own proxy", async () => {
      const { port, seen } = serve();
      const place = makePlace();
      place.env.http_proxy = `http://127.0.0.1:${port}`;
      const { js } = await open({ place, settings: { sandbox: { network: { allowedDomains: ["*.good.test"] } } } });
      const result = await js(["a.good.test", "good.test.bad.test"].map((host) => get(`http://${host}/x`)).join("\n"));
      expect(result).toMatch(/^served 0\n.*not allowed commands to reach good.test.bad.test:80/);
      expect(seen).toEqual(["http://a.good.test/x"]);
    });
  }));
