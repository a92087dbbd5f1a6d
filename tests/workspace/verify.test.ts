import { expect, test } from "bun:test";
import { newProblems, relevantPart } from "../../src/workspace/verify/diagnostics.ts";
import { detectChecks } from "../../src/workspace/verify/detect-checks.ts";
import { openWithCommands } from "../support/commands.ts";
import { makePlace } from "../support/place.ts";
import { bash, write } from "../support/scripted-model.ts";

const done = { text: "Done." };
const statuses = (s) => s.ofType("verification").map(({ status }) => status);

/** A project whose compiler reports each line that holds BAD. */
function project(files, compiler = `! grep -rn BAD "$PWD/src" | sed 's/:BAD/: error: BAD/' | grep .`) {
  const place = makePlace({ "tsconfig.json": {}, ".gitignore": "node_modules/\n", ...files });
  place.write("node_modules/.bin/tsc", `#!/bin/sh\n${compiler}\n`, 0o755);
  return place;
}

test("the third repair is verified too, and there is no fourth", async () => {
  const fixedLast = await openWithCommands({
    verify: "test -f fixed",
    replies: [write("a", ""), done, done, done, write("fixed", "")],
  });
  expect((await fixedLast.session.prompt("Go.")).halt).toBeUndefined();
  expect(statuses(fixedLast)).toEqual(["failed", "failed", "failed", "passed"]);
  const never = await openWithCommands({ verify: "echo STILL; false", replies: [write("a", ""), done, bash("rm a")] });
  expect((await never.session.prompt("Go.")).halt).toMatchObject({
    reason: "unverified",
    message: expect.stringContaining("STILL"),
  });
  expect(statuses(never)).toHaveLength(4);
});

test("no check runs without a change, for a file that is no source, or with --no-verify", async () => {
  for (
    const options of [{ verify: "false", replies: [bash("ls")] }, { replies: [write("README.md", "")] }, {
      verify: false,
      replies: [write("src/b.ts", "BAD")],
    }]
  ) {
    const s = await openWithCommands({ place: project({ "src/a.ts": "BAD" }), ...options });
    expect((await s.session.prompt("Go.")).halt).toBeUndefined();
    expect(statuses(s)).toEqual([]);
  }
});

test("a detected check that failed that way before is reported and not sent for repair", async () => {
  const s = await openWithCommands({
    place: project({ "src/a.ts": "BAD old\n" }),
    replies: [bash("printf 'fine\\nBAD old\\n' > src/a.ts")],
  });
  expect((await s.session.prompt("Go.")).halt).toBeUndefined();
  expect(statuses(s)).toEqual(["already-failing"]);
  expect(s.git("status", "--porcelain")).toBe(" M src/a.ts\n");
});

test("only the new errors go back to the model", async () => {
  const s = await openWithCommands({
    place: project({ "src/a.ts": "BAD old\n" }),
    replies: [write("src/b.ts", "BAD new\n"), done, bash("echo fine > src/b.ts")],
  });
  await s.session.prompt("Go.");
  expect(statuses(s)).toEqual(["failed", "already-failing"]);
  expect(s.ofType("verification")[0].output).toMatch(/^[^\n]*BAD new\n\(/);
});

test("a detected check that cannot run is skipped with a notice, and a named one fails", async () => {
  const place = () => project({}, "exec no-such-compiler");
  const detected = await openWithCommands({ place: place(), replies: [write("a.ts", "")] });
  expect((await detected.session.prompt("Go.")).halt).toBeUndefined();
  expect(detected.notices()).toContain("Skipped the check tsc");
  const named = await openWithCommands({ verify: "no-such-compiler", replies: [write("a.ts", "")] });
  expect((await named.session.prompt("Go.")).halt.reason).toBe("unverified");
});

test("each changed source finds its own project's check", () => {
  const cases = {
    "web/src/a.tsx": ["web/tsconfig.json", "tsc --noEmit"],
    "cli/a.mjs": ["cli/package.json", "node --check"],
    "tool/a.py": ["README", "Python's compiler"],
    "crate/src/lib.rs": ["crate/Cargo.toml", "cargo check"],
    "service/a.go": ["service/go.mod", "go vet"],
    "app/A.cs": ["app/App.csproj", "dotnet build"],
    "mvn/src/A.java": ["mvn/pom.xml", "mvn test-compile"],
    "gradle/src/A.kt": ["gradle/build.gradle.kts", "gradle testClasses"],
  };
  const place = makePlace(
    Object.fromEntries(Object.entries(cases).flatMap(([file, [marker]]) => [[file, ""], [marker, "{}"]])),
    { git: false },
  );
  expect(detectChecks(place.cwd, Object.keys(cases)).map(({ name }) => name)).toEqual(
    Object.values(cases).map(([, name]) => name),
  );
  expect(detectChecks(place.cwd, ["loose.go", "../other/a.py", "deleted.py"])).toEqual([]);
});

test("an error that moved is not new, and one that doubled is", () => {
  const at = (line) => `a.ts(${line},1): error TS2304: Cannot find name 'x'.`;
  expect(newProblems(`${at(9)}\nFound 1 error.`, `${at(3)}\nb.ts(1,1): error TS1: y\nFound 2 errors.`)).toEqual([]);
  expect(newProblems(`${at(3)}\n${at(9)}`, at(3))).toEqual([at(9)]);
});

test("a long output keeps the failure in its middle, and its end", () => {
  const part = relevantPart(`${"ok\n".repeat(9000)}FAIL adds numbers\n${"ok\n".repeat(9000)}1 of 18001 went wrong`);
  expect(part).toMatch(/FAIL adds numbers[^]*went wrong$/);
  expect(part.length).toBeLessThan(6100);
});

test.if(Boolean(Bun.which("node")))(
  "Node finds a syntax error in a module, and passes both kinds of file",
  async () => {
    const replies = [
      write("old.js", "with (require('x')) {}"),
      write("new.js", "export const = ;"),
      done,
      bash("echo 'export {}' > new.js"),
    ];
    const s = await openWithCommands({ files: { "package.json": {} }, replies });
    await s.session.prompt("Go.");
    expect(statuses(s)).toEqual(["failed", "passed"]);
    expect(s.ofType("verification")[0].output).toStartWith("./new.js:1");
  },
);

test("one new error among thousands of old ones is found", async () => {
  const old = Array.from({ length: 1500 }, (_, n) => `BAD old_${n}\n`).join("");
  const s = await openWithCommands({
    place: project({ "src/a.ts": old }),
    replies: [bash("sed -i.x 's/old_700$/fresh/' src/a.ts; rm src/a.ts.x")],
  });
  expect((await s.session.prompt("Go.")).halt.message).toMatch(/failed:\n[^\n]*BAD fresh\n\(/);
});

test("--verify follows a command whose changes no checkpoint sees", async () => {
  const s = await openWithCommands({
    files: { ".gitignore": "dist/\n", "dist/a": "" },
    verify: "test -f dist/a",
    replies: [bash("rm dist/a")],
  });
  expect((await s.session.prompt("Go.")).halt.reason).toBe("unverified");
});

test("an error is one whatever words it quotes", async () => {
  const s = await openWithCommands({
    place: project({ "src/a.ts": "BAD old\n" }),
    replies: [write("src/warning.ts", "BAD 'offline mode', 'command not found' and JAVA_HOME\n")],
  });
  expect((await s.session.prompt("Go.")).halt.message).toContain("warning.ts");
});

test("every changed file is checked, by a check that reads it", () => {
  const names = Array.from({ length: 501 }, (_, n) => `${n}.js`);
  const empty = Object.fromEntries(names.map((name) => [name, ""]));
  const place = makePlace({ "package.json": {}, "tsconfig.json": {}, ...empty }, { git: false });
  expect(detectChecks(place.cwd, names).map(({ name, files }) => [name, files.length]))
    .toEqual([["node --check", 500], ["node --check", 1]]);
  place.write("tsconfig.json", { compilerOptions: { allowJs: true } });
  expect(detectChecks(place.cwd, names).map(({ name }) => name)).toEqual(["tsc --noEmit"]);
});
