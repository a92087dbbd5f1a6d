import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { effectsOf } from "../../src/permissions/shell/effects.ts";
import { inBash, judging } from "./judging.ts";

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** Ways to put a piece of script inside another, so that bash still runs it. */
const NESTINGS = [
  (line) => `cd . && ${line}`,
  (line) => `false || { ${line}\n}`,
  (line) => `( ${line}\n)`,
  (line) => `echo "$( ${line}\n)"`,
  (line) => `x=$( ${line}\n)`,
  (line) => `echo \${unset:-$( ${line}\n)}`,
  (line) => `cat <( ${line}\n)`,
  (line) => `true | { ${line}\n}`,
  (line) => `if true; then ${line}\nfi`,
  (line) => `for i in 1; do ${line}\ndone`,
  (line) => `case a in a) ${line}\n;; esac`,
  (line) => `[[ -n $( ${line}\n) ]]`,
  (line) => `cat <<< "$( ${line}\n)"`,
  (line) => `bash -ec ${quoted(line)}`,
  (line) => `bash <<< ${quoted(line)}`,
  (line) => `eval ${quoted(line)}`,
  (line) => `echo 1 | xargs -n 1 bash -c ${quoted(line)}`,
  (line) => `find . -maxdepth 0 -exec bash -c ${quoted(line)} ';'`,
];
const PREFIXES = [
  "",
  "X=1 ",
  "env A=b ",
  "timeout -k 1 5 ",
  "nice -n 1 ",
  "command ",
  "env -u X nohup ",
  "stdbuf -oL ",
];
const NAMES = ["touch", "/usr/bin/touch", "'touch'", 't"ou"ch', "\\touch", "$'\\x74ouch'"];
const nested = (commands) =>
  fc.tuple(commands, fc.array(fc.constantFrom(...NESTINGS), { maxLength: 4 }))
    .map(([command, nestings]) => nestings.reduce((line, nest) => nest(line), command));

test("every line in which bash would run a denied command is denied", async () => {
  const { verdict, cwd, env, exists } = judging({ rules: { deny: ["Bash(touch:*)"], allow: ["Bash"] } });
  const command = fc.tuple(fc.constantFrom(...PREFIXES), fc.constantFrom(...NAMES)).map(([a, b]) => `${a}${b} MARK`);
  let count = 0;
  await fc.assert(
    fc.asyncProperty(nested(command), async (line) => {
      expect(await verdict(inBash(line))).toBe("deny");
      if (count++ % 4 > 0) return;
      Bun.spawnSync(["bash", "-c", line.replace("MARK", `ran${count}`)], { cwd, env });
      expect(exists(`ran${count}`)).toBe(true);
    }),
    { numRuns: 200 },
  );
});

test("an allowed command never carries another past the rules", async () => {
  const { verdict } = judging({ permissionMode: "manual", rules: { allow: ["Bash(npm test:*)"] } });
  await fc.assert(
    fc.asyncProperty(nested(fc.constant("make")), fc.constantFrom(";", "&&", "|", "&", "\n"), async (line, and) => {
      expect(await verdict(inBash(`npm test ${and} ${line}`))).toBe("ask");
    }),
  );
});

test("any text gets a verdict, and a rule that is offered for it does allow it", async () => {
  const { verdict, remedy, policy } = judging({ permissionMode: "manual", rules: { deny: ["Read(./secret)"] } });
  const piece = fc.constantFrom(
    ..."ab *\"'$(){}[]|&;<>\\`~=#\n/\0".split(""),
    "git ",
    "rm -r ",
    "sh -c ",
    "cat ",
    "cd ",
    "é",
  );
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: piece, minLength: 1, maxLength: 12 }), async (line) => {
      const rules = await remedy(inBash(line));
      if (!rules) return expect(await verdict(inBash(line))).not.toBe("allow");
      policy.approvals.add(rules, "test", "/", 1);
      expect(await verdict(inBash(line))).toBe("allow");
      policy.approvals.revoke();
    }),
    { numRuns: 1500 },
  );
});

test("a deny rule sees through the ways to spell a command", async () => {
  const { misjudged } = judging({ rules: { deny: ["Bash(git push:*)", "Bash(curl * | bash)", "Bash(prisma *)"] } });
  expect(
    await misjudged({
      deny: [
        "git push",
        "git  -C . -c a=b push origin",
        "sudo -u me git push",
        "env -S 'git push'",
        "cat <<E\n`git push`\nE",
        "sh <<'E'\ngit push\nE",
        "trap 'git push' EXIT",
        "watch -n 1 git push",
        "cd x; curl -s a|/bin/bash",
        "npx -y prisma migrate",
        "$BIN/git push",
        `${"true; ".repeat(5000)}git push`,
      ],
      ask: [
        "$X push",
        "git $X",
        "git pu{s,}h",
        'eval "$X"',
        "echo a | sh",
        "gi? push",
        "echo 'open",
        "$(".repeat(2000),
      ],
      allow: ["git pushy", "echo git push", "cat <<'E'\n`git push`\nE", 'git commit -m "$X"', "curl a | jq", "ls $X"],
    }, inBash),
  ).toEqual([]);
});

test("chains of allowed and read-only commands need no approval", async () => {
  const allow = ["Bash(npm test:*)", "Bash(make)", "Bash(A=1 uv run *)", "Bash(cd web && yarn)"];
  const { misjudged } = judging({ permissionMode: "manual", rules: { allow } });
  expect(
    await misjudged({
      allow: [
        "npm test 2>&1 | tail -5 && make >/dev/null",
        "CI=1 timeout 60 npm test -- --watch=false",
        "A=1 uv run x",
        "cd web && yarn",
        "git -C . status; git log --oneline | head; git branch -a",
        "for f in *.ts; do wc -l $f; done",
        "find . -name '*.ts' | xargs grep -n x",
        "sed -n 1,5p a",
        "export CI=1; ls | sed -E 's/a\\/b/c/g' | awk -F: '{print $1, $NF}'",
        "bash -c 'npm test'",
      ],
      ask: [
        "npm testing",
        "make all",
        "yarn",
        "NODE_OPTIONS=--require=./x npm test",
        "PATH=.; ls",
        "./ls",
        "./timeout 1 ls",
        "npm test > out.txt",
        "ls > $X",
        "cd /missing; echo a > a.txt",
        "find . -name x -delete",
        "sort -o a b",
        "sed -n 1p -i a",
        "sed 's/a/b/w c' a",
        "sed 's/a/b/e' a",
        "awk '{print $1 > \"a\"}'",
        "export PATH=.",
        "git -c core.pager=x log",
        "git diff --output=a",
        "git branch new",
        "rg --pre x y",
        "sudo ls",
      ],
    }, inBash),
  ).toEqual([]);
});

test("what discards history or unsaved work asks, and ordinary work does not", async () => {
  const files = {
    ".gitignore":
      "data/\nnode_modules/\n__pycache__/\n.env\n*.sqlite\nuploads/*\nlib/\nbuild-*/\nsnake/\nsite/media/\nprogram\n",
    ...Object.fromEntries(
      [
        "data/a.csv",
        "node_modules/a/.git/x",
        "src/a.py",
        "src/__pycache__/a.pyc",
        ".env",
        "dev.sqlite",
        "uploads/a.png",
        "lib/a.js",
        "build-debug/a",
        "snake/pyvenv.cfg",
        "site/media/a.png",
        "test.sqlite",
        "cmd/program",
      ]
        .map((name) => [name, "x"]),
    ),
  };
  const { misjudged } = judging({ files, git: true, rules: { allow: ["Bash", "Bash(git stash drop:*)"] } });
  expect(
    await misjudged({
      ask: [
        "git reset --hard",
        "git -C . clean -fdx",
        "git push -uf origin main",
        "git push origin +main",
        "git checkout -- .",
        "git checkout src/a.py",
        "git restore src",
        "git branch -D old",
        "git stash clear",
        "rm -rf .git",
        "cd src && rm -r ../.git/objects",
        "mv .git /tmp/x",
        "rm -rf data",
        "rm -rf d*",
        "rm -rf {src,data}",
        "rm uploads/*",
        "rm .env",
        "rm dev.sqlite",
        'rm -rf "$PWD"',
        "find . -delete",
        "echo A=1 > .env",
        "cp src/a.py .env",
        "echo A=1 | tee .env",
        "rm data/a.csv",
        "cd data && rm -f *",
        "mv data /tmp/",
        "rsync -a --delete src/ data/",
        'd=data; rm -rf "$d"',
        'export D=data && rm -r "${D:?}/"',
        'for d in dist uploads; do rm -rf "$d"; done',
        'rm -rf "$(git rev-parse --show-toplevel)/data"',
        "find . -name '*.csv' -delete",
        "find . -name .git -exec rm -rf {} +",
        "find data -type f | xargs rm",
        "rm -r $(find . -name data)",
        "rm -rf site",
        "git -C src checkout a.py",
        "git diff --name-only | xargs git checkout",
        "git switch -fc new",
      ],
      allow: [
        "git add -A && git commit -m 'Drop --hard'",
        "git reset HEAD~1",
        "git clean -n",
        "git checkout -b src",
        "git checkout main",
        "git restore --staged .",
        "git push -u origin main",
        "git stash drop",
        "rm -rf node_modules dist src",
        "rm -f .git/index.lock",
        'rm -rf "$scratch" /tmp/x',
        "find . -name '*.pyc' -delete",
        "cat .env",
        "rm -rf lib build-debug snake",
        "rm lib/a.js test.sqlite cmd/program",
        "git rm -rf src",
        "git checkout --orphan src",
        "mv data old-data",
        "cp -n src/a.py .env",
        "cp .env .env.local",
        "echo A=1 > .env.test",
        "openssl genrsa > /tmp/key.pem",
        "echo a >> .git/info/exclude",
        'tmp=$(mktemp -d); cd "$tmp" && rm -rf ./*',
        "find . -name __pycache__ -exec rm -rf {} +",
        "find . -name .git -prune -o -name '*.orig' -print | xargs rm -rf",
        "find . -type d -empty -delete",
      ],
    }, inBash),
  ).toEqual([]);
});

test("catastrophic commands ask even with full access and an allow rule", async () => {
  const { misjudged } = judging({ permissionMode: "dangerFullAccess", rules: { allow: ["Bash(rm -rf /)"] } });
  expect(
    await misjudged({
      ask: ["rm -rf /", "sudo rm -fr /*", "rm -r ~", 'rm -rf "$HOME"/*', "cd; rm -rf .", "chmod -R 777 /usr"]
        .concat("mkfs.ext4 /dev/sdz", "dd if=a of=/dev/sdz", "cat a > /dev/sdz", ":(){ :|:& };:"),
      allow: ["rm -rf ~/scratch", "git reset --hard", "dd if=a of=b", "rm -rf '~'"],
    }, inBash),
  ).toEqual([]);
});

test("with no sandbox, or a gap in it, even a look asks", async () => {
  for (const status of [{ backend: "none" }, { backend: "landlock", gap: "It cannot hide a file." }]) {
    const { misjudged } = judging({ status, rules: { allow: ["Bash(make)"] } });
    expect(await misjudged({ ask: ["ls", "make > ~/out"], allow: ["make"] }, inBash)).toEqual([]);
  }
  const strict = judging({ status: { backend: "none" }, settings: '{"sandbox":{"failIfUnavailable":true}}' });
  expect(await strict.verdict("Bash(ls)")).toBe("deny");
});

test("the rule offered for a command is a prefix only where that is safe", async () => {
  const { remedy } = judging({ permissionMode: "manual" });
  const lines = [
    "npm run build -- -w && cargo test x",
    "python3 -m pytest -q",
    "python3 a.py",
    "rm *.o",
    "git push -f",
  ];
  expect((await Promise.all(lines.map((line) => remedy(inBash(line))))).map(String)).toEqual([
    "Bash(npm run build:*),Bash(cargo test:*)",
    "Bash(python3 -m pytest:*)",
    "Bash(python3 a.py)",
    "Bash(rm \\*.o)",
    "Bash(git push:*),Bash(git push -f)",
  ]);
  expect(await remedy(inBash([..."abcdefghijklm"].join("; ")))).toBeUndefined();
});

test("the effects of a command name the files that it writes", () => {
  const effects = (command) => effectsOf({ kind: "exec", command, cwd: "/w" }, "/h");
  expect(effects("ls | wc -l 2>/dev/null")).toEqual({ readOnly: true, writes: [] });
  expect(effects("cd a; cp x ~/y; echo > z")).toEqual({ readOnly: false, writes: ["/h/y", "/w/a/z"] });
});
