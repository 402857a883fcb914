// Chromium, driven for tests/support/browser.py. Each line of input is [command, arguments...].
import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { launch, VIEWPORT } from "./chromium.js";

const browser = await launch(process.argv[2]);

let page;
let problems = [];

/** A path of steps, each ["role", name], ["label", text] or ["text", text]. */
function find(steps) {
  return steps.reduce((scope, [kind, name]) => {
    if (kind === "label") return scope.getByLabel(name, { exact: true });
    if (kind === "text") return scope.getByText(name).filter({ visible: true }).first();
    if (kind === "row" || kind === "listitem")
      return scope.getByRole(kind).filter({ hasText: name }).first();
    return scope.getByRole(kind, name === null ? {} : { name, exact: true }).first();
  }, page);
}

const commands = {
  /** A window that shares nothing with the one before. */
  async open(origin, options) {
    await page?.context().close();
    const context = await browser.newContext({ viewport: VIEWPORT, ...options });
    page = await context.newPage();
    problems = [];
    page.on("pageerror", (error) => problems.push(error.stack));
    page.on("console", (message) => {
      // The hub's refusals are logged too, and tests provoke those.
      if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
        problems.push(message.text());
    });
    page.on("request", (request) => {
      if (!request.url().replace("blob:", "").startsWith(origin)) problems.push(request.url());
    });
  },

  async close() {
    await page?.context().close();
    page = undefined;
    return problems;
  },

  async page(method, ...given) {
    const result = await page[method](...given);
    return method === "url" || method === "evaluate" ? result : null;
  },

  element: (steps, method, ...given) => find(steps)[method](...given),

  cells: (steps) =>
    find(steps)
      .getByRole("row")
      .evaluateAll((rows) =>
        rows.slice(1).map((row) => [...row.children].map((cell) => cell.innerText.trim())),
      ),

  press: (key) => page.keyboard.press(key),
  type: (text) => page.keyboard.type(text),

  async download(steps) {
    const [download] = await Promise.all([page.waitForEvent("download"), find(steps).click()]);
    return readFile(await download.path(), "utf8");
  },

  /** Across the element, between two shares of its width. */
  async drag(steps, from, to) {
    const { x, y, width, height } = await find(steps).boundingBox();
    await page.mouse.move(x + width * from, y + height / 3);
    await page.mouse.down();
    await page.mouse.move(x + width * to, y + height / 3, { steps: 4 });
    await page.mouse.up();
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...given] = JSON.parse(line);
  try {
    console.log("answer", JSON.stringify((await commands[name](...given)) ?? null));
  } catch (error) {
    const shown = await page?.locator("body").innerText();
    console.log(
      "failure",
      error.message.replaceAll("\n", " "),
      JSON.stringify({ problems, shown }),
    );
  }
}
await browser.close();
