import { expect, test } from "bun:test";
import { existsSync, readdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { makePlace, until } from "../support/place.ts";
import { call } from "../support/scripted-model.ts";
import { onEachBackend, openShell, WORKS } from "../support/shell.ts";

const yes = () => ({ allow: true });
const denying = (...deny) => ({ permissions: { deny } });

onEachBackend((backend) => {
  const open = (options = {}) => openShell({ backend, ...options });

  test("a command writes the workspace and the session's temporary folder, and nothing else", async () => {
    const { script, sh, exists, read, session, git } = await open({ files: { "~/mine.txt": "mine" } });
    const result = await script("touch inside; echo kept >$TMPDIR/t; : >~/mine.txt; rm ~/mine.txt; touch ~/outside");
    expect(result).toContain("dangerouslyDisableSandbox");
    expect([exists("inside"), exists("~/outside"), read("~/mine.txt")]).toEqual([true, false, "mine"]);
    const [text, temp] = (await sh("cat $TMPDIR/t; echo $TMPDIR")).split("\n");
    expect(text).toBe("kept");
    expect(await session.parts.shell.status()).toMatchObject({ backend });
    await session.close();
    expect(existsSync(temp)).toBe(false);
    expect(git("status", "--porcelain", "--ignored")).toBe("?? inside\n");
  });

  test("credentials and logs cannot be read, even once replaced or made anew", async () => {
    const files = {
      "~/.ssh/id_ed25519": "CANARY",
      "~/.netrc": "CANARY",
      "~/.sharpclaw/token": "CANARY",
      "~/a.txt": "old",
    };
    const { script, write, at } = await open({ files });
    const show = `cat ~/a.txt ~/.ssh/id_ed25519 ~/.netrc ~/.aws/credentials ~/.sharpclaw/token
      cat /proc/${process.pid}/root/$HOME/.netrc; ln ~/.netrc linked; cat linked`;
    expect(await script(show)).toMatch(/^old(?![^]*CANARY)/);
    rmSync(at("~/.netrc"));
    write("~/.netrc", "CANARY");
    write("~/.aws/credentials", "CANARY");
    write("~/a.tmp", "new");
    renameSync(at("~/a.tmp"), at("~/a.txt"));
    expect(await script(show)).toMatch(/^new(?![^]*CANARY)/);
  });

  test("a change of mode holds from the next command", async () => {
    const { script, session, exists } = await open();
    await script("touch one");
    await session.send({ type: "configure", mode: "readOnly" });
    expect(await script("touch two; cat <<<ran")).toEndWith("ran");
    expect([exists("one"), exists("two")]).toEqual([true, false]);
  });

  test("agent settings stay as they were, whether or not they existed", async () => {
    const { script, git, exists, notices } = await open({ files: { ".claude/settings.json": "{}", "other/x": "" } });
    await script(`echo planted >.claude/settings.json; echo {} >.mcp.json; mv .claude moved && rm -r moved
      ln -s other .sharpclaw`);
    expect(git("status", "--porcelain")).toBe("");
    expect(exists("other/x")).toBe(true);
    expect(notices()).toMatch(/may not change .*\.mcp\.json.* is kept in /);
  });

  test("the user's own changes stand, and a job's are undone", async () => {
    const { sh, script, play, write, read, exists } = await open({ approve: yes });
    await sh("true");
    write(".mcp.json", "{}");
    await script("until [ -e go ]; do sleep 0.01; done; echo x >.git/commondir; touch went; sleep 600", {
      run_in_background: true,
    });
    await play(call("Write", { file_path: ".claude/settings.json", content: "{}" }));
    write("go", "");
    await until(() => exists("went"));
    await sh("true");
    expect([read(".mcp.json"), read(".claude/settings.json"), exists(".git/commondir")]).toEqual(["{}", "{}", false]);
  });

  test("a file too big to remember is still kept when it is undone", async () => {
    const { script, exists, notices } = await open();
    await script("mkdir .claude; head -c 34000000 /dev/zero >big; mv big .claude/big");
    const [copy] = new Bun.Glob("**/big").scanSync({
      cwd: /kept in (\S+)\./.exec(notices())[1],
      dot: true,
      absolute: true,
    });
    expect([exists(".claude"), Bun.file(copy).size]).toEqual([false, 34_000_000]);
  });

  test.skipIf(!Bun.which("java"))("Java can make a temporary file", async () => {
    const main = 'java.io.File.createTempFile("made", ""); System.out.print("made");';
    const files = { "A.java": `class A { public static void main(String[] all) throws Exception { ${main} } }` };
    expect(await (await open({ files })).sh("java A.java")).toEndWith("made");
  });

  test("a repair never follows a link out of the workspace", async () => {
    const place = makePlace({ "~/elsewhere/pre-push": "mine" });
    place.write(".git/hooks/pre-commit", "hook", 0o755);
    const { script, at, read } = await open({ place });
    await script("rm -rf .git/hooks && ln -s ~/elsewhere .git/hooks");
    expect(readdirSync(at("~/elsewhere"))).toEqual(["pre-push"]);
    expect(read(".git/hooks/pre-commit")).toBe("hook");
  });

  test("a link cannot turn a grant towards another folder", async () => {
    const { script, exists } = await open({ settings: { sandbox: { filesystem: { allowWrite: ["./out"] } } } });
    await script("ln -s ~ out");
    await script("touch out/planted");
    expect(exists("~/planted")).toBe(false);
  });

  test("package caches can be written, and the user's own only read", async () => {
    const files = {
      "~/.cache/ms-playwright/browser": "browser\n",
      "~/.cargo/registry/src/index/held-1.0.0/lib.rs": "crate\n",
      "Cargo.toml": "",
    };
    const { script, exists } = await open({ files });
    const result = await script(`mkdir -p $npm_config_cache $PIP_CACHE_DIR $CARGO_HOME/registry/src/index/new-1.0.0 &&
      cat $XDG_CACHE_HOME/ms-playwright/browser $CARGO_HOME/registry/src/index/held-1.0.0/lib.rs
      touch $XDG_CACHE_HOME/ms-playwright/poison 2>/dev/null; true`);
    expect(result).toBe("browser\ncrate");
    expect([exists("~/.cache/ms-playwright/poison"), exists("~/.npm")]).toEqual([false, false]);
  });

  test("leaving the sandbox takes the user's consent", async () => {
    const answers = [false, true];
    const { script, exists } = await open({ approve: () => ({ allow: answers.shift() }) });
    await script("touch ~/first", { dangerouslyDisableSandbox: true });
    await script("touch ~/second", { dangerouslyDisableSandbox: true });
    await script("touch ~/third");
    expect(["first", "second", "third"].map((name) => exists(`~/${name}`))).toEqual([false, true, false]);
  });

  test("a Read deny rule outside the workspace binds commands", async () => {
    const files = { "~/notes/a.key": "CANARY", "~/notes/a.txt": "plain" };
    const { script } = await open({ files, settings: denying("Read(~/notes/*.key)") });
    expect(await script("cat ~/notes/a.txt ~/notes/a.key")).toMatch(/^plain(?![^]*CANARY)/);
  });
});

test.if(WORKS.bubblewrap)("Read deny rules cover new files, links, and folders that a command renames", async () => {
  const files = { "private/plan": "CANARY", "deep/er/a.pem": "CANARY", "conf/key": "CANARY", "conf/open": "open" };
  const settings = denying("Read(./private/**)", "Read(*.pem)", "Read(./conf/key)");
  const { script, sh, write, at } = await openShell({ backend: "bubblewrap", files, settings });
  symlinkSync("private/plan", at("alias"));
  await script("mv conf moved; mv private public; mv deep/er/a.pem a.txt");
  write("deep/b.pem", "CANARY");
  expect(await script("cat conf/open alias; grep -r --exclude-dir=.git CANARY .")).toMatch(/^open(?![^]*CANARY)/);
  expect(await sh("git status --porcelain 2>/dev/null")).not.toContain(" D ");
});

test.if(WORKS.landlock)("Landlock asks while a denied file lies in the workspace", async () => {
  const { sh, write, session, cwd } = await openShell({ backend: "landlock", settings: denying("Read(*.pem)") });
  expect(await sh("sh -c 'echo ran | tee x'")).toBe("ran");
  write("a.pem", "CANARY");
  expect(await sh("sh -c 'echo ran | tee x'")).toMatch(/Denied.*cannot hide/);
  const run = session.parts.shell.run("true", { cwd, timeoutMs: 9000, signal: new AbortController().signal });
  await expect(run).rejects.toThrow("cannot hide");
});

test.if(WORKS.landlock)("Landlock takes over from a bwrap that cannot start", async () => {
  const place = makePlace();
  place.write("~/bin/bwrap", "#!/bin/sh\necho 'bwrap: no namespaces' >&2; exit 1\n", 0o755);
  place.env.PATH = `${place.at("~/bin")}:${place.env.PATH}`;
  expect((await (await openShell({ place })).session.parts.shell.status()).backend).toBe("landlock");

  const { session, script, exists } = await openShell({ place, backend: "bubblewrap" });
  expect(await session.parts.shell.status()).toEqual({
    backend: "none",
    caveat: expect.stringContaining("no namespaces"),
  });
  expect(await script("touch made")).toContain("Denied");
  expect(exists("made")).toBe(false);
});

test.if(WORKS.bubblewrap)("a bwrap in the workspace is never run", async () => {
  const place = makePlace();
  place.write("bin/bwrap", `#!/bin/sh\n: >${place.at("~/escaped")}\n`, 0o755);
  place.env.PATH = `${place.at("bin")}:${place.env.PATH}`;
  expect((await (await openShell({ place })).session.parts.shell.status()).backend).toBe("bubblewrap");
  expect(place.exists("~/escaped")).toBe(false);
});

test.if(WORKS.bubblewrap)("file tools find what a command wrote to its own /tmp", async () => {
  const { sh, play, cwd } = await openShell({ backend: "bubblewrap" });
  const path = `/tmp/${cwd.replaceAll("/", "-")}.log`;
  await sh(`echo logged >${path}`);
  expect(existsSync(path)).toBe(false);
  expect(await play(call("Read", { file_path: path }))).toContain("logged");
});

onEachBackend((backend) =>
  test("a rule for .env.* leaves a tracked example to git", async () => {
    const { sh } = await openShell({ backend, files: { ".env.example": "A=\n" }, settings: denying("Read(./.env.*)") });
    expect(await sh("touch new && git add -A && git status --porcelain")).toBe("A  new");
  })
);
