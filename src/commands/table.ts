import type { Command } from "./command.ts";
import { configCommands } from "./config.ts";
import { contextCommands } from "./context.ts";
import { eventCommands } from "./events.ts";
import { extensionCommands } from "./extensions.ts";
import { installCommands } from "./install.ts";
import { jobCommands } from "./jobs.ts";
import { mcpCommands } from "./mcp.ts";
import { memoryCommands } from "./memory.ts";
import { modelCommands } from "./models.ts";
import { permissionCommands } from "./permissions.ts";
import { statusCommands } from "./session-status.ts";
import { sessionCommands } from "./sessions.ts";
import { trustCommand } from "./trust.ts";
import { undoCommands } from "./undo.ts";
import { userShellCommands } from "./user-shell.ts";

/** Every operation, in the order that help lists them. */
export const COMMANDS: readonly Command[] = [
  ...undoCommands,
  ...sessionCommands,
  ...contextCommands,
  ...memoryCommands,
  ...modelCommands,
  ...permissionCommands,
  trustCommand,
  ...configCommands,
  ...extensionCommands,
  ...mcpCommands,
  ...jobCommands,
  ...userShellCommands,
  ...statusCommands,
  ...eventCommands,
  ...installCommands,
];
