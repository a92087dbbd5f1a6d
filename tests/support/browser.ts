import { chromium } from "playwright-core";
import { onTestEnd, until } from "./place.ts";

export function launchBrowser() {
  return chromium.launch({
    executablePath: Bun.which("chromium") ?? Bun.which("google-chrome"),
    args: ["--disable-background-networking"],
  });
}

/** Starts `sharpclaw web` on a free port. */
export async function startWeb(place, { args = [], env = {} } = {}) {
  const run = place.start(["web", "--no-open", "--port", "0", ...args], { env });
  await until(() => run.seen.stdout.includes("\n") || run.child.exitCode !== null);
  if (!run.seen.stdout) await run.done;
  const address = run.seen.stdout.trim();
  if (!address) throw new Error(run.seen.stderr);
  const { origin, hash } = new URL(address);
  return { ...run, address, origin, token: new URLSearchParams(hash.slice(1)).get("token") };
}

/** A page in a profile of its own. `problems` collects its uncaught errors and what its policy blocked. */
export async function openPage(browser, address, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  onTestEnd(() => context.close());
  context.setDefaultTimeout(20_000);
  const page = await context.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && problems.push(message.text()));
  await page.goto(address);
  async function say(text) {
    await page.getByLabel("Message", { exact: true }).fill(text);
    await page.keyboard.press("Enter");
  }
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  return { page, context, problems, say, press };
}
