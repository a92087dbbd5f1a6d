import { expect, test } from "bun:test";
import { setUpTask } from "../../src/providers/trial/set-up.ts";
import { TASKS } from "../../src/providers/trial/tasks.ts";
import { makePlace } from "../support/place.ts";

const swap = (script, ...files) => files.map((file) => `sed '${script}' ${file} > new && mv new ${file}`).join("; ");

const SOLUTIONS = {
  "create-file": "echo hello world > hello.txt",
  "run-command": "sh build.sh",
  "rename-file": "mv notes.txt notes.md",
  "change-setting": swap("s/3000/8080/", "config.json"),
  "write-function": "echo 'def square(x): return x * x' > square.py",
  "fix-operator": swap("s/a - b/a + b/", "calc.py"),
  "fix-syntax": swap("1s/$/:/", "greet.py"),
  "add-function": `echo 'module.exports.reverse = (text) => [...text].reverse().join("");' >> text.js`,
  "failing-test": swap("s/i = 1/i = 0/", "sum.js"),
  "find-and-change": swap("1s/3/5/", "app/limits.py"),
  "count-lines": "grep -c ERROR server.log > count.txt",
  "missing-import": "{ echo import math; cat circle.py; } > new && mv new circle.py",
  "edge-case": swap("2s/$/ if values else 0/", "stats.py"),
  "rename-across-files": swap("s/calc/grossPrice/", "price.js", "cart.js"),
  "from-a-spec": `printf 'import re\\ndef slug(t): return "-".join(re.findall("[a-z0-9]+", t.lower()))' > slug.py`,
  "two-bugs": swap("s/= count/= self.count(name) + count/; s/return .*/return self.items.get(name, 0)/", "stock.py"),
};

for (const task of TASKS) {
  test.skipIf(task.needs && !Bun.which(task.needs))(`${task.name} fails as given, and passes when solved`, () => {
    const cwd = setUpTask(task, makePlace({}, { git: false }).cwd);
    const passes = (command) => Bun.spawnSync(["bash", "-c", command], { cwd }).success;
    expect([passes(task.check), passes(SOLUTIONS[task.name]), passes(task.check)]).toEqual([false, true, true]);
  });
}
