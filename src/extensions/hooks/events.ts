export interface EventRule {
  /** The field of the input that a matcher is tried on. Without one, matchers are ignored. */
  matches?: string;
  /** Whether an objection, such as exit code 2, has any effect. */
  blocks?: boolean;
  /** Whether plain output is for the model. */
  speaks?: boolean;
  /** The time-out, where it is shorter than the handler's own. */
  seconds?: number;
}

const RULES = {
  SessionStart: { matches: "source", speaks: true },
  SessionEnd: { matches: "reason", seconds: 1.5 },
  InstructionsLoaded: { matches: "load_reason" },
  UserPromptSubmit: { blocks: true, speaks: true, seconds: 30 },
  UserPromptExpansion: { matches: "command_name", blocks: true, speaks: true },
  PreSkillShellCommand: { matches: "tool_name", blocks: true },
  PreToolUse: { matches: "tool_name", blocks: true },
  PermissionRequest: { matches: "tool_name" },
  PermissionDenied: { matches: "tool_name" },
  PostToolUse: { matches: "tool_name", blocks: true },
  PostToolUseFailure: { matches: "tool_name", blocks: true },
  PostToolBatch: { blocks: true },
  Notification: { matches: "notification_type" },
  SubagentStart: { matches: "agent_type" },
  SubagentStop: { matches: "agent_type", blocks: true },
  Stop: { blocks: true },
  StopFailure: { matches: "error" },
  Interrupt: {},
  PreCompact: { matches: "trigger", blocks: true },
  PostCompact: { matches: "trigger" },
  PreModelSwitch: { matches: "to_model", blocks: true },
  PostModelSwitch: { matches: "to_model" },
  WorktreeCreate: { blocks: true },
  WorktreeRemove: {},
} satisfies Record<string, EventRule>;

export type HookEvent = keyof typeof RULES;

export const EVENTS: Record<HookEvent, EventRule> = RULES;

/** Claude Code's events for which there is no such moment here. */
export const UNSUPPORTED_EVENTS = [
  "Setup",
  "TaskCreated",
  "TaskCompleted",
  "TeammateIdle",
  "ConfigChange",
  "Elicitation",
  "ElicitationResult",
  "CwdChanged",
  "DirectoryAdded",
  "FileChanged",
  "MessageDisplay",
];

/** The event that a name means, in any letter case. */
export function toEvent(name: string): HookEvent | undefined {
  const wanted = name.replace(/[\s_-]/g, "").toLowerCase();
  return (Object.keys(EVENTS) as HookEvent[]).find((event) => event.toLowerCase() === wanted);
}
