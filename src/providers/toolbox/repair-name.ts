/** What other agents, and so the models trained on them, call these tools. Spelt as `plain` spells them. */
const OTHER_NAMES: Record<string, string[]> = {
  Read: ["readfile", "fileread", "viewfile", "openfile", "view"],
  Write: ["writefile", "filewrite", "writetofile", "createfile"],
  Edit: ["editfile", "fileedit", "strreplace", "replaceinfile", "replace"],
  Bash: ["shell", "sh", "terminal", "runcommand", "runshellcommand", "executecommand", "execcommand", "executebash"],
  Grep: ["grepsearch", "searchfiles", "searchfilecontent", "rg"],
  Glob: ["findfiles", "globfiles"],
  Agent: ["task"],
  WebFetch: ["fetch", "fetchurl"],
};

/** A name without the differences of case and punctuation that carry no meaning. */
export function plain(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9]/g, "");
}

/** The one tool that a name can mean. */
export function toolMeant<Named extends { name: string }>(name: string, tools: readonly Named[]): Named | undefined {
  const wanted = plain(name.replace(/^(functions|tools?|default_api)[.:]|<\|.*/gs, ""));
  const tests: ((known: string) => boolean | undefined)[] = [
    (known) => known === name,
    (known) => plain(known) === wanted,
    (known) => known.startsWith("mcp__") && plain(known.split("__").slice(2).join("")) === wanted,
    (known) => Object.hasOwn(OTHER_NAMES, known) && OTHER_NAMES[known]?.includes(wanted),
  ];
  const matches = tests.values().map((test) => tools.filter((tool) => test(tool.name))).find(({ length }) =>
    length > 0
  );
  return matches?.length === 1 ? matches[0] : undefined;
}
