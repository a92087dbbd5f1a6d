import { describe, expect, test } from "bun:test";
import { dirname } from "node:path";
import { BINARY, makePlace, until } from "../support/place.ts";
import { ctrl, KEY, openTerminal } from "../support/terminal.ts";

const SHELLS = {
  bash: { file: "~/.bashrc", text: "PS1='ready> '\neval \"$(sharpclaw completions bash)\"" },
  zsh: {
    file: "~/.zshrc",
    text: "PS1='ready> '\nautoload -U compinit; compinit -u\nsource <(sharpclaw completions zsh)",
  },
  fish: {
    file: "~/.config/fish/config.fish",
    text: `function fish_prompt; echo 'ready> '; end
set fish_autosuggestion_enabled 0
sharpclaw completions fish | source`,
  },
};

const CASES = {
  "sess": "sessions",
  "--model x sessions sea": "--model x sessions search",
  "-p --output-f": "-p --output-format",
  "--output-format st": "--output-format stream-json",
  "--output-format=st": "--output-format=stream-json",
  "--permission-mode rea": "--permission-mode readOnly",
  "mcp add --tra": "mcp add --transport",
  "diff --resu": "diff --resume",
  "completions z": "completions zsh",
  "--system-prompt-file zeb": "--system-prompt-file zebra.md",
  "--system-prompt-file=zeb": "--system-prompt-file=zebra.md",
};

describe.each(Object.keys(SHELLS).filter((name) => Bun.which(name)))("%s", (name) => {
  test("Tab completes commands, flags, choices and files", async () => {
    const { file, text } = SHELLS[name];
    // With this folder, fish does not start to read every manual page.
    const files = { [file]: text, "zebra.md": "", "~/.local/share/fish/generated_completions/none": "" };
    const place = makePlace(files, { git: false });
    const env = { PATH: `${dirname(BINARY)}:${place.env.PATH}`, fish_features: "no-query-term" };
    const terminal = openTerminal(place, { under: ["sh", "-c", `exec ${name} -i`], env, cols: 200 });
    for (const [typed, completed] of Object.entries(CASES)) {
      await until(() => terminal.cursor().line.trim() === "ready>");
      terminal.press(`sharpclaw ${typed}${KEY.tab}`);
      await terminal.shows(`ready> sharpclaw ${completed}`);
      expect(terminal.cursor().line.trim()).toBe(`ready> sharpclaw ${completed}`);
      terminal.press(ctrl("u"));
    }
  });
});

test("a value that is no path gets no suggestions, and nor does a word after --", async () => {
  const { cli } = makePlace({}, { git: false });
  expect(await cli(["complete", "fish", "--", "--max-turns", ""])).toEqual({ code: 0, stdout: "", stderr: "" });
  expect(await cli(["complete", "fish", "--", "--", "--mod"])).toMatchObject({ stdout: "", stderr: "" });
});

test("short help leads with examples, fits two screens, and names every command", async () => {
  const { cli } = makePlace({}, { git: false });
  const lines = (await cli(["--help"])).stdout.trimEnd().split("\n");
  expect(lines[2]).toBe("Examples:");
  expect(lines.length).toBeLessThanOrEqual(48);
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
  const commands = (await cli(["complete", "fish", "--", ""])).stdout.match(/^\S+/gm);
  const listed = lines.slice(lines.findIndex((line) => line.startsWith("Commands")) + 1);
  expect(listed.flatMap((line) => line.slice(14).split(", ")).sort()).toEqual(commands.sort());
  expect((await cli(["--help-all"])).stdout).toContain("--fork-session");
});
