/** A small job for a model, and a command that succeeds only once it is done. */
export interface Task {
  name: string;
  /** The program that the task is done and judged with, beyond a shell. */
  needs?: "python3" | "node";
  files: Record<string, string>;
  prompt: string;
  check: string;
}

const python = (code: string): string => `python3 -B - <<'END'\n${code}\nEND`;
const node = (code: string): string => `node - <<'END'\nconst assert = require("assert");\n${code}\nEND`;

/** Easiest first. The checks hold their own test values, so changing a task's tests does not pass it. */
export const TASKS: readonly Task[] = [
  {
    name: "create-file",
    files: {},
    prompt: "Create a file hello.txt that contains the words: hello world",
    check: "grep -qix 'hello world' hello.txt",
  },
  {
    name: "run-command",
    files: { "build.sh": "mkdir -p out && cksum < build.sh > out/stamp\n" },
    prompt: "Build the project by running: sh build.sh",
    check: '[ "$(cat out/stamp)" = "$(cksum < build.sh)" ]',
  },
  {
    name: "rename-file",
    files: { "notes.txt": "Ship on Friday.\n" },
    prompt: "Rename notes.txt to notes.md.",
    check: "[ ! -e notes.txt ] && grep -qx 'Ship on Friday.' notes.md",
  },
  {
    name: "change-setting",
    needs: "node",
    files: { "config.json": '{\n  "host": "localhost",\n  "port": 3000,\n  "debug": false\n}\n' },
    prompt: "In config.json, change the port to 8080.",
    check: node('assert.deepStrictEqual(require("./config.json"), { host: "localhost", port: 8080, debug: false });'),
  },
  {
    name: "write-function",
    needs: "python3",
    files: {},
    prompt: "Create square.py with a function square(x) that returns x times x.",
    check: python("from square import square\nassert [square(3), square(-4)] == [9, 16]"),
  },
  {
    name: "fix-operator",
    needs: "python3",
    files: { "calc.py": "def add(a, b):\n    return a - b\n\n\ndef double(a):\n    return a * 2\n" },
    prompt: "add() in calc.py gives wrong results. Fix it.",
    check: python("from calc import add, double\nassert [add(2, 3), add(-1, 8), double(4)] == [5, 7, 8]"),
  },
  {
    name: "fix-syntax",
    needs: "python3",
    files: { "greet.py": 'def greet(name)\n    return "Hello, " + name\n\n\nprint(greet("Ada"))\n' },
    prompt: "python3 greet.py fails. Make it run.",
    check: python('from greet import greet\nassert greet("Lin") == "Hello, Lin"'),
  },
  {
    name: "add-function",
    needs: "node",
    files: { "text.js": "function upper(text) {\n  return text.toUpperCase();\n}\n\nmodule.exports = { upper };\n" },
    prompt: "Add a function reverse(text) to text.js that returns the text backwards, and export it.",
    check: node('const { upper, reverse } = require("./text.js");\nassert.equal(upper("a") + reverse("abc"), "Acba");'),
  },
  {
    name: "failing-test",
    needs: "node",
    files: {
      "sum.js": "module.exports = function sum(numbers) {\n  let total = 0;\n" +
        "  for (let i = 1; i < numbers.length; i++) total += numbers[i];\n  return total;\n};\n",
      "test.js": 'require("assert").equal(require("./sum.js")([1, 2, 3]), 6);\nconsole.log("ok");\n',
    },
    prompt: "node test.js fails. Fix the code, not the test.",
    check: node('assert.deepEqual([[5, 7], [], [4]].map(require("./sum.js")), [12, 0, 4]);'),
  },
  {
    name: "find-and-change",
    needs: "python3",
    files: {
      "app/__init__.py": "",
      "app/client.py": "from app.limits import MAX_RETRIES\n\n\ndef attempts():\n    return MAX_RETRIES + 1\n",
      "app/limits.py": "MAX_RETRIES = 3\nMAX_BYTES = 3000\n",
      "app/names.py": 'TITLE = "Client"\n',
    },
    prompt: "Raise the maximum number of retries to 5.",
    check: python(
      "from app import client, limits\nassert [client.attempts(), limits.MAX_RETRIES, limits.MAX_BYTES] == [6, 5, 3000]",
    ),
  },
  {
    name: "count-lines",
    files: {
      "server.log": Array.from({ length: 120 }, (_, at) => `${at % 7 === 3 ? "ERROR" : "INFO"} request ${at}\n`).join(
        "",
      ),
    },
    prompt: "Count the lines of server.log that contain ERROR, and write only that number to count.txt.",
    check: `[ "$(tr -d ' \\n' < count.txt)" = 17 ]`,
  },
  {
    name: "missing-import",
    needs: "python3",
    files: { "circle.py": "def area(radius):\n    return math.pi * radius ** 2\n\n\nprint(round(area(2), 2))\n" },
    prompt: "Run python3 circle.py and fix the error.",
    check: python("from circle import area\nassert round(area(3), 2) == 28.27"),
  },
  {
    name: "edge-case",
    needs: "python3",
    files: { "stats.py": "def mean(values):\n    return sum(values) / len(values)\n" },
    prompt: "Make mean() in stats.py return 0 for an empty list.",
    check: python("from stats import mean\nassert [mean([]), mean([1, 2])] == [0, 1.5]"),
  },
  {
    name: "rename-across-files",
    needs: "node",
    files: {
      "price.js": "exports.calc = (net) => net * 2;\n",
      "cart.js":
        'const { calc } = require("./price.js");\nexports.total = (items) => items.map(calc).reduce((a, b) => a + b, 0);\n',
    },
    prompt: "Rename the function calc to grossPrice everywhere.",
    check: node(
      'assert.deepEqual(Object.keys(require("./price.js")), ["grossPrice"]);\nassert.equal(require("./cart.js").total([1, 4]), 10);',
    ),
  },
  {
    name: "from-a-spec",
    needs: "python3",
    files: {
      "SPEC.md": "slug(title), in slug.py, returns the title in lower case, with each run of characters other than " +
        "letters and digits replaced by one hyphen, and no hyphen at either end.\n",
    },
    prompt: "Implement what SPEC.md describes.",
    check: python(
      'from slug import slug\nassert [slug(" Hello,  World! "), slug("A1 b2")] == ["hello-world", "a1-b2"]',
    ),
  },
  {
    name: "two-bugs",
    needs: "python3",
    files: {
      "stock.py":
        "class Stock:\n    def __init__(self):\n        self.items = {}\n\n    def add(self, name, count):\n" +
        "        self.items[name] = count\n\n    def count(self, name):\n        return self.items[name]\n",
      "test_stock.py": 'from stock import Stock\n\nstock = Stock()\nstock.add("nut", 2)\nstock.add("nut", 3)\n' +
        'assert stock.count("nut") == 5\nassert stock.count("bolt") == 0\nprint("ok")\n',
    },
    prompt: "Make python3 test_stock.py pass, without changing the test.",
    check: python(
      'from stock import Stock\ns = Stock()\ns.add("a", 4)\ns.add("a", 6)\nassert [s.count("a"), s.count("b")] == [10, 0]',
    ),
  },
];
