import type { Command } from "./command.ts";

const operations = (): Promise<typeof import("./undo-operations.ts")> => import("./undo-operations.ts");

const RESTORE_FLAGS = {
  "--dry-run": "only say what would change",
  "--force": "also replace files that have changed since; what is replaced is kept",
};

export const undoCommands: Command[] = [
  {
    name: "diff",
    summary: "show what the last turn changed, or any turn",
    usage: "[turn]",
    flags: { "--all": "all that the session changed", "--stat": "only names and counts" },
    run: async (...given) => (await operations()).diff(...given),
  },
  {
    name: "undo",
    summary: "take back the last turn's changes to files",
    flags: RESTORE_FLAGS,
    run: async (context, _args, flags) => (await operations()).undo(context, flags),
  },
  {
    name: "redo",
    summary: "return the files that the last undo or rewind took back",
    flags: RESTORE_FLAGS,
    run: async (context, _args, flags) => (await operations()).redo(context, flags),
  },
  {
    name: "rewind",
    summary: "go back to before a turn, or list the turns",
    usage: "[turn]",
    flags: { "--files": "only the files", "--conversation": "only the conversation", ...RESTORE_FLAGS },
    run: async (...given) => (await operations()).rewind(...given),
  },
];
