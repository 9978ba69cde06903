// A server, and a Chromium that looks at its page. `visit` fails on an error in the page, a breach of
// its content security policy, a dialog, or a request to any other place.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import axe from "axe-core";
import { chromium } from "playwright-core";

export const sh = (script) => execFileSync("bash", ["-ec", script], { encoding: "utf8", timeout: 60000 }).trimEnd();

export async function serve(...words) {
  const server = spawn("wsfs", ["ui", "--no-open", ...words], { stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(server, "exit");
  const [url] = await Promise.race([once(createInterface(server.stdout), "line"), ended]);
  assert.equal(typeof url, "string", "the server has ended");
  const stop = async () => {
    server.kill();
    assert.deepEqual(await ended, [0, null]);
  };
  return { url, origin: new URL(url).origin, stop };
}

export async function visit(work) {
  const server = await serve();
  const browser = await chromium.launch({ executablePath: sh("command -v chromium"), args: ["--disable-gpu"] });
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
  const faults = [];
  context.setDefaultTimeout(40000);
  context.on("weberror", (error) => faults.push(error.error().stack));
  context.on("dialog", (dialog) => faults.push(`${dialog.type()}: ${dialog.message()}`) && dialog.accept());
  context.on("console", (said) => /Security Policy|Trusted/.test(said.text()) && faults.push(said.text()));
  context.on("request", (request) => request.url().startsWith(server.origin) || faults.push(request.url()));
  const open = async (path) => {
    const page = await context.newPage();
    await page.goto(server.url.replace("/#", `${path}#`));
    return page;
  };
  try {
    await work(open, server);
  } catch (error) {
    for (const page of context.pages()) console.log(`${page.url()}:\n${(await text(page)).slice(0, 1500)}`);
    throw error;
  } finally {
    await browser.close();
    await server.stop();
    assert.deepEqual(faults, []);
  }
}

export const text = (page) => page.locator("body").innerText();
export const button = (within, name) => within.getByRole("button", { name, exact: typeof name === "string" });
export const link = (within, name) => within.getByRole("link", { name });
export const sees = (within, wanted) => within.getByText(wanted).first().waitFor();
export const dialog = (page) => page.getByRole("dialog");
export const pressed = (page, name) => page.getByRole("button", { name, exact: true, pressed: true }).waitFor();

export async function openFile(page, name) {
  await link(page.getByRole("navigation", { name: "Files" }), name).click();
  await page.getByRole("heading", { level: 3, name }).waitFor();
}

/** For a box that is ticked only once the server has answered. */
export async function tick(within, name) {
  await within.getByRole("checkbox", { name }).click();
  await within.getByRole("checkbox", { name, checked: true }).waitFor();
}

export async function until(holds) {
  for (let tries = 0; !(await holds()); tries++) {
    assert.ok(tries < 400, `waited in vain for ${holds}`);
    await new Promise((go) => setTimeout(go, 100));
  }
}

/** axe finds no serious fault, in light, and in dark in a narrow window, where nothing sticks out. */
export async function audit(page) {
  await page.evaluate(axe.source);
  for (const [colorScheme, width] of [
    ["dark", 400],
    ["light", 1440],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    const { violations } = await page.evaluate(() => globalThis.axe.run({ resultTypes: ["violations"] }));
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const faults = serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
    assert.deepEqual(faults, [], `axe, ${colorScheme}`);
    const excess = await page.locator("main").evaluate((main) => main.scrollWidth - main.clientWidth);
    assert.equal(excess, 0, `what sticks out of ${width} pixels`);
  }
}
