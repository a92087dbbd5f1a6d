import { afterAll, beforeAll, expect, test } from "bun:test";
import { launchBrowser, openPage, startWeb } from "../support/browser.ts";
import { httpClient, startDaemon } from "../support/hosting.ts";
import { storeSession } from "../support/long-session.ts";
import { serveModel } from "../support/model-server.ts";
import { makePlace, until } from "../support/place.ts";
import { bash, call, write } from "../support/scripted-model.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

let browser;
beforeAll(async () => void (browser = await launchBrowser()));
afterAll(() => browser.close());

async function setUp(script, { files = {}, args = [], prepare = async () => {} } = {}) {
  const place = makePlace(files);
  const prepared = await prepare(place);
  const model = await serveModel(script);
  const web = await startWeb(place, { args, env: model.env });
  const opened = await openPage(browser, web.address);
  const chat = opened.page.getByRole("region", { name: "Conversation" });
  return { place, prepared, model, web, chat, api: httpClient(web.origin, web.token), ...opened };
}

test("a task is approved, reviewed, undone, redone and rewound", async () => {
  const script = [write("a.txt", "first draft\n"), bash("echo wrong > b.txt"), bash("touch c.txt"), {
    text: "**Done**",
  }];
  const { place, model, page, chat, say, press, problems } = await setUp(script, {
    args: ["--permission-mode", "manual"],
  });
  await say("Write the files");
  expect(page.url()).not.toContain("token");

  await page.locator(".question .added", { hasText: "first draft" }).waitFor();
  await page.getByRole("link", { name: /Write the files.*Needs you/ }).waitFor();
  expect(await page.title()).toBe("(1) sharpclaw");
  expect(place.exists("a.txt")).toBe(false);
  await press("Allow");
  await press("Edit");
  await page.getByLabel("Command").fill("echo right > b.txt");
  await page.keyboard.press("Control+Enter");
  await page.locator(".question pre", { hasText: "touch c.txt" }).waitFor();
  await page.getByLabel("Deny with a reason").fill("Two are enough");
  await page.keyboard.press("Enter");
  await chat.locator("strong", { hasText: "Done" }).waitFor();
  expect([place.read("a.txt"), place.read("b.txt"), place.exists("c.txt")]).toEqual([
    "first draft\n",
    "right\n",
    false,
  ]);
  expect(model.results().at(-1)).toContain("Two are enough");

  await page.getByRole("link", { name: /Changed 2 files/ }).click();
  await page.locator(".file .added", { hasText: "right" }).waitFor();
  await press("Undo turn 1");
  await page.getByText("Undid turn 1").waitFor();
  expect([place.exists("a.txt"), place.exists("b.txt")]).toEqual([false, false]);
  await press("Redo");
  await page.getByText("Redid turn 1").waitFor();
  expect(place.read("b.txt")).toBe("right\n");

  await press("Rewind…");
  await press("Both");
  expect(await page.getByLabel("Message").inputValue()).toBe("Write the files");
  await until(async () => await chat.locator(".prompt").count() === 0);
  expect(place.exists("a.txt")).toBe(false);
  expect(problems).toEqual([]);
});

test("a reload and a broken connection in mid-stream lose and repeat nothing", async () => {
  const words = Array.from({ length: 30 }, (_, at) => `word${at}`);
  // The reply stops halfway, so the page has to get its start from the session and not from the log.
  const { page, chat, say, press } = await setUp([{ text: words.join(" "), chunk: 4, stall: true }, {
    text: words.join(" "),
    chunk: 4,
    delayMs: 25,
  }]);
  const replies = () => chat.locator(".text").allInnerTexts().then((texts) => texts.map((text) => text.trim()));
  await say("Count");
  await chat.getByText("word12").waitFor();
  await page.getByLabel("Message").fill("Not sent yet");
  await page.reload();
  await chat.getByText("word12").waitFor();
  expect(await replies()).toEqual([expect.stringMatching(new RegExp(`^${words.slice(0, 13).join(" ")}`))]);
  expect(await page.getByLabel("Message").inputValue()).toBe("Not sent yet");
  await press("Stop");
  await chat.locator(".remark").waitFor();
  const [half] = await replies();
  expect(words.join(" ")).toStartWith(half);

  await say("Again");
  await chat.locator(".text").nth(1).waitFor();
  // This ends every request under way, as a network fault does.
  await page.evaluate(() => window.stop());
  await chat.getByText("word29").waitFor();
  await chat.locator(".activity").waitFor({ state: "detached" });
  expect(await replies()).toEqual([half, words.join(" ")]);
  expect(await chat.locator(".prompt").allInnerTexts()).toEqual(["Count", "Again"]);
});

test("markup in a prompt, a reply, a file and a file's name stays text", async () => {
  const markup = "<img src=/probe onerror=window.ran=1><script>window.ran=1</script>";
  const name = "<img src=probe onerror=window.ran=1>.html";
  const text =
    `${markup}\n\n[link](javascript:window.ran=1) ![picture](/probe)\n\n\`\`\`html\n${markup}\n\`\`\`\n\nEnd.`;
  const { web, page, chat, say, problems } = await setUp([write(name, markup), { text, thinking: markup }]);
  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  const active = () => page.locator("body script, body img:not([src='/icon.svg']), [href^='javascript']").count();
  await say(markup);
  await chat.getByText("End.").waitFor();
  await chat.getByText("link").click();
  expect(await chat.locator(".text p").first().innerText()).toBe(markup);
  expect(await active()).toBe(0);
  await page.getByRole("link", { name: /Changed 1 file/ }).click();
  await page.locator(".file .added", { hasText: markup }).waitFor();
  expect(await active()).toBe(0);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  expect(requested.filter((url) => !url.startsWith(web.origin) || url.includes("probe"))).toEqual([]);
  expect(problems).toEqual([]);

  // Were markup to get through, the policy would stop it.
  await page.evaluate(() => document.body.insertAdjacentHTML("beforeend", "<img src=data:, onerror=window.ran=1>"));
  await until(() => problems.length > 0);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
});

test("the composer steers, gives back what a stop left unsent, attaches images and runs commands", async () => {
  const held = Promise.withResolvers();
  const script = (_request, number) => [held.promise, { text: "Steered." }, { hang: true }][number];
  const { model, page, chat, api, say, press } = await setUp(script);
  const box = page.getByLabel("Message");
  await page.getByLabel("Mode", { exact: true }).selectOption("acceptEdits");
  await page.locator("input[type=file]").setInputFiles({
    name: "a.png",
    mimeType: "image/png",
    buffer: Buffer.from(PIXEL, "base64"),
  });
  await page.getByAltText("An attached image").waitFor();
  await say("Begin");
  await chat.locator(".prompt img").waitFor();
  await until(() => model.requests.length === 1);
  expect(model.requests[0].raw).toContain(PIXEL);
  await Promise.all([page.waitForResponse(/inputs/), say("Use tabs")]);
  held.resolve({ text: "Begun." });
  await chat.getByText("Steered.").waitFor();
  expect(model.requests[1].raw).toContain("Use tabs");
  await chat.locator(".activity").waitFor({ state: "detached" });

  await say("Hang");
  await until(() => model.requests.length === 3);
  await Promise.all([page.waitForResponse(/inputs/), say("Too late")]);
  await press("Stop");
  await until(async () => await box.inputValue() === "Too late");

  await box.fill("/conte");
  await page.getByRole("option", { name: /^\/context/ }).waitFor();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.locator(".output", { hasText: "System prompt" }).waitFor();
  await say("/nonesuch");
  await page.getByRole("alert").getByText("There is no command /nonesuch").waitFor();
  await until(async () => await box.inputValue() === "/nonesuch");
  expect(await api.get("sessions")).toMatchObject([{ mode: "acceptEdits" }]);
});

test("a long session is read without being opened, drawn as it is scrolled, searched and charted", async () => {
  const { page, chat, api, problems } = await setUp([], {
    async prepare(place) {
      await storeSession(place, { turns: 60, title: "The long one" });
      await storeSession(place, { turns: 1, title: "About zebras" });
    },
  });
  await page.getByRole("link", { name: /The long one/ }).click();
  await chat.getByText("Part 60 is done.").waitFor();
  expect(await chat.locator(".card").count()).toBeLessThan(60);
  await chat.evaluate((element) => element.scrollTop = 0);
  await chat.getByText("Part 1 is done.").waitFor();
  await until(async () => (await api.get("sessions")).length === 0);

  await page.keyboard.press("3");
  await page.locator(".timeline li").nth(4).waitFor();
  for (const stage of ["budget", "snip", "microcompact", "collapse", "summarise"]) {
    expect(await page.locator(`.mark[title*=", ${stage}:"]`).count()).toBeGreaterThan(0);
  }
  await page.keyboard.press("Control+k");
  await page.keyboard.type("zebra");
  await page.getByRole("link", { name: /The long one/ }).waitFor({ state: "detached" });
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "About zebras" }).waitFor();

  await page.getByRole("link", { name: "Usage" }).click();
  await page.getByRole("row", { name: /anthropic\/scripted .* 305 / }).waitFor();
  await page.getByRole("link", { name: "Setup" }).click();
  await page.getByRole("row", { name: /ollama.*down/ }).waitFor();
  expect(problems).toEqual([]);
});

test("a session is renamed, exported, forked and deleted", async () => {
  const { page, press } = await setUp([], { prepare: (place) => storeSession(place, { turns: 1 }) });
  const fromMenu = (name) => press("Session menu").then(() => press(name));
  await page.locator("a.session").click();
  await fromMenu("Rename…");
  await page.getByLabel("Name", { exact: true }).fill("--kept");
  await press("Rename");
  await page.getByRole("link", { name: /--kept/ }).waitFor();
  const [download] = await Promise.all([page.waitForEvent("download"), fromMenu("Export as a web page")]);
  expect(await Bun.file(await download.path()).text()).toContain("Part 1 is done.");
  await fromMenu("Fork");
  await page.locator("a.session").nth(1).waitFor();
  await fromMenu("Delete…");
  await press("Delete");
  await page.locator("a.session").nth(1).waitFor({ state: "detached" });
  expect(await page.locator("a.session .title").innerText()).toBe("--kept");
});

test("a question in another session raises a notification", async () => {
  const { page, api } = await setUp([write("a.txt", "a")], { args: ["--permission-mode", "manual"] });
  await page.getByLabel("Message").waitFor();
  await page.evaluate(() => {
    window.Notification = class {
      static permission = "granted";
      constructor(_title, { body }) {
        window.notified = body;
      }
    };
  });
  const { id } = await api.post("sessions");
  await api.post(`sessions/${id}/inputs`, { input: { type: "prompt", content: "In the background" } });
  await until(() => page.evaluate(() => window.notified));
  expect(await page.evaluate(() => window.notified)).toBe("In the background");
});

test("a page that joined a daemon keeps its flags, and a link without the token changes nothing", async () => {
  const place = makePlace({ "other/a.txt": "" });
  const daemon = await startDaemon(place, await serveModel());
  const web = await startWeb(place, { args: ["--permission-mode", "readOnly"] });
  const { page } = await openPage(browser, web.origin);
  await page.getByText("This page needs a new address").waitFor();
  await page.goto(web.address);
  const mode = page.getByLabel("Mode", { exact: true });
  expect(await mode.inputValue()).toBe("readOnly");

  await page.goto("about:blank");
  await page.goto(`${web.origin}/#token=wrong&options={"permissionMode":"dangerFullAccess"}`);
  expect(await mode.inputValue()).toBe("readOnly");
  await page.goto(`${web.origin}/#/new?in=${place.at("other")}`);
  await page.getByText("No session has run in this folder").waitFor();
  expect((await daemon.client.call("sessions.list")).map(({ cwd }) => cwd)).not.toContain(place.at("other"));

  await daemon.client.call("shutdown");
  await page.getByText("The server cannot be reached").waitFor();
});

test("hidden tabs leave the browser's few connections to the one in view", async () => {
  const { web, page, context, chat, say } = await setUp([{ text: "One." }, { text: "Two." }]);
  await say("First");
  await chat.getByText("One.").waitFor();
  for (let count = 0; count < 5; count++) {
    const tab = await context.newPage();
    await Promise.all([
      tab.waitForResponse(/sessions\/.*\/events/),
      tab.goto(`${web.origin}/${new URL(page.url()).hash}`),
    ]);
    // A headless browser counts every tab as visible.
    await tab.evaluate(() => {
      Object.defineProperty(document, "hidden", { value: true });
      document.dispatchEvent(new Event("visibilitychange"));
    });
  }
  await say("Second");
  await chat.getByText("Two.").waitFor();
  expect(await chat.locator(".text").allInnerTexts()).toEqual(["One.", "Two."]);
});

test("approving a plan shows the mode that follows it", async () => {
  const script = [call("ExitPlanMode", { plan: "1. Look\n2. Leap" })];
  const { page, chat, say, press } = await setUp(script, { args: ["--permission-mode", "plan"] });
  await say("Make a plan");
  await page.locator(".question li", { hasText: "Leap" }).waitFor();
  await press("Go ahead");
  await chat.getByText("DONE", { exact: true }).waitFor();
  expect(await page.getByLabel("Mode", { exact: true }).inputValue()).toBe("workspaceWrite");
});
