// The browser's half of bench/console. Arguments: CHROMIUM SIGN-IN-LINK PROBE ADDRESS [MORE].
/* global document, location, performance, requestAnimationFrame */
import { launch, VIEWPORT } from "./chromium.js";

const [program, link, probe, address, more] = process.argv.slice(2);

/** From a change of address until the frame that shows `selector` has been painted. */
async function timeUntilShown([address, selector]) {
  const frame = () => new Promise(requestAnimationFrame);
  const times = [];
  for (let run = 0; run < 9; ++run) {
    location.hash = "#/signups";
    while (!document.querySelector(".empty")) await frame();
    const start = performance.now();
    location.hash = address;
    while (!document.querySelector(selector)) {
      if (performance.now() - start > 30_000) throw new Error(document.body.innerText);
      await frame();
    }
    await frame();
    times.push(performance.now() - start);
  }
  return times;
}

/** For ten seconds. Gives the time between frames, and whether each had a blank row in view. */
async function scroll(pixelsPerSecond) {
  const grid = document.querySelector(".grid");
  const frames = [];
  const start = await new Promise(requestAnimationFrame);
  for (let before = start; before - start < 10_000;) {
    grid.scrollTop = (pixelsPerSecond * (before - start)) / 1000;
    const now = await new Promise(requestAnimationFrame);
    const { left, bottom } = grid.getBoundingClientRect();
    const lowest = document.elementFromPoint(left + 20, bottom - 20);
    frames.push([now - before, lowest.closest("[role=cell]") === null]);
    before = now;
  }
  return frames;
}

const browser = await launch(program);
try {
  const page = await browser.newPage({ viewport: VIEWPORT });
  await page.goto(link);
  await page.locator(".flow").waitFor();
  if (probe === "scroll") {
    await page.evaluate((hash) => (location.hash = hash), address);
    await page.locator(".grid [role=cell]").first().waitFor();
    console.log(JSON.stringify(await page.evaluate(scroll, Number(more))));
  } else {
    console.log(JSON.stringify(await page.evaluate(timeUntilShown, [address, more])));
  }
} finally {
  await browser.close();
}
