// usage: node page.mjs ROUNDS
// The browser's part of page.py. Prints its samples as JSON, in seconds from the start of a navigation.
import { visit } from "../tests/cases/page/browser.mjs";

const found = { files: {}, few: [], many: [], long: [] };

/** Until a frame has such an element, with that text. */
async function shown([selector, text]) {
  while (!document.querySelector(selector)?.textContent.includes(text)) await new Promise(requestAnimationFrame);
  return performance.now() / 1000;
}

async function scrollThrough() {
  const diff = document.querySelector(".diff");
  const began = performance.now();
  let rows = 0;
  let frames = 0;
  for (; diff.scrollTop + diff.clientHeight < diff.scrollHeight - 1; frames++) {
    diff.scrollTop += diff.clientHeight;
    await new Promise(requestAnimationFrame);
    rows = Math.max(rows, diff.querySelectorAll(".row").length);
  }
  const frame = (performance.now() - began) / frames / 1000;
  await new Promise(requestAnimationFrame);
  return { rows, frame, last: Number([...diff.querySelectorAll(".number")].at(-1).textContent) };
}

await visit(async (open, server) => {
  const page = await open("/");
  await page.getByRole("heading", { name: "many" }).waitFor();
  for (let round = 0; round < Number(process.argv[2]); round++)
    for (const name of round % 2 ? ["many", "few", "long"] : ["few", "many", "long"]) {
      await page.goto(`${server.origin}/w/${name}`, { waitUntil: "commit" });
      const first = await page.evaluate(shown, [".line", "value"]);
      const whole = await page.evaluate(shown, [".toolbar", "undecided"]);
      found[name].push({ first, whole, ...(name === "long" && (await page.evaluate(scrollThrough))) });
      const files = await page.locator(".toolbar h2").innerText();
      if (name !== "long") found.files[name] = Number(files.replace(/\D/g, ""));
    }
});
console.log(JSON.stringify(found));
