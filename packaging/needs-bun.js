// What Node finds when it imports the package. It links names before it runs anything, so the SDK's are declared.
export let advanceState, createRuntime, defineTool, emptyState, NoModelError, noteMessage, OverflowError, replayModel;
export let runTurn, textOf, textOutput, UsageError, userMessage;

throw new Error("The sharpclaw SDK runs on Bun. Start your program with: npx bun@1.5.0 PROGRAM");
