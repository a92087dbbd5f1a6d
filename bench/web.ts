// Times opening a long session in the web page, and scrolling through it: bun bench/web.ts [MESSAGES]
import { deepEqual } from "node:assert";
import { launchBrowser, openPage, startWeb } from "../tests/support/browser.ts";
import { storeSession } from "../tests/support/long-session.ts";
import { serveModel } from "../tests/support/model-server.ts";
import { cleanUp, makePlace } from "../tests/support/place.ts";

const turns = Math.ceil(Number(process.argv[2] ?? 5000) / 10);
const RUNS = 5;
const FRAMES = 300;
/** 3,600 pixels a second: a hard flick. */
const PIXELS_A_FRAME = 60;

/** Runs in the page. Resolves to its age at the frame after the text first stands in the window. */
async function whenShown(text) {
  const frame = () => new Promise(requestAnimationFrame);
  const isShown = (last) => last?.textContent === text && last.getBoundingClientRect().bottom < innerHeight;
  while (!isShown([...document.querySelectorAll(".text > p")].at(-1))) await frame();
  await frame();
  return performance.now();
}

/** Runs in the page. Scrolls up, into rows that have not been drawn, and gives the time of each frame. */
async function scrollUp([frames, pixels]) {
  const times = [];
  for (let last = await new Promise(requestAnimationFrame); times.length < frames;) {
    document.querySelector(".scroller").scrollTop -= pixels;
    const now = await new Promise(requestAnimationFrame);
    times.push(now - last);
    last = now;
  }
  return times.sort((a, b) => a - b);
}

const browser = await launchBrowser();
try {
  const place = makePlace();
  const id = await storeSession(place, { turns });
  const web = await startWeb(place, await serveModel());
  for (let run = 0; run < RUNS; run++) {
    const { page, context, problems } = await openPage(browser, `${web.address}&session=${id}`);
    const opened = await page.evaluate(whenShown, `Part ${turns} is done.`);
    const times = await page.evaluate(scrollUp, [FRAMES, PIXELS_A_FRAME]);
    const at = (share) => times[Math.ceil(share * FRAMES) - 1].toFixed(1);
    console.log(
      `${turns * 10} messages: open ${opened.toFixed(0)} ms; frames: median ${at(0.5)}, 99% ${at(0.99)}, worst ${
        at(1)
      } ms`,
    );
    deepEqual(problems, []);
    await context.close();
  }
} finally {
  await cleanUp();
  await browser.close();
}
