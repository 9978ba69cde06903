import assert from "node:assert/strict";
import { audit, button, link, openFile, pressed, sees, sh, visit } from "./browser.mjs";

await visit(async (open) => {
  const page = await open("/");
  await link(page, "<i>w\\xff#%41").click();
  await page.getByRole("heading", { name: "<img src=x onerror=alert(1)>.html" }).waitFor();
  await page.reload();
  await sees(page.locator(".added"), "<script>alert(1)</script>");
  assert.equal(await page.locator("#page :is(img, script, i)").count(), 0);
  await openFile(page, "drawing.svg");
  await sees(page, "9 × 9");
  assert.equal(await page.locator("svg").count(), 0);
  await openFile(page, /bidi ?U\+202E ?txt.js/);
  await sees(page.locator(".added"), "if (adminU+202E) {U+200BU+001B[2J caf\\xe9");
  await audit(page);
  await openFile(page, "dos.txt");
  await sees(page.locator(".removed"), "twoU+000D");
  await openFile(page, "link");
  await sees(page.locator(".added"), "/etc/passwd");

  await openFile(page, "line.txt");
  await button(page, "1,044,576 more characters").click();
  await button(page, "1,040,576 more characters").waitFor();
  await openFile(page, "large.txt");
  await sees(page.locator(".added"), "middle");
  await openFile(page, "long.txt");
  await page.getByRole("region", { name: "Changes to long.txt" }).press("End");
  await sees(page.locator(".added"), "20000");
  assert.ok((await page.locator(".line").count()) < 200, "too many rows are in the page");
  await openFile(page, "huge.txt");
  await sees(page, "too large to show");
  await button(page, "Accept file").click();
  await pressed(page, "Accept file");

  // Two names that are shown alike are still two files.
  await link(page, "caf\\xe9").last().click();
  await page.reload();
  await sees(page.locator(".added"), "latin");
  await button(page, "Accept file").click();
  await button(page, "Merge…").click();
  await sees(page, "2 changes accepted");
  await button(page, "Merge now").click();
  await sees(page, "Merged: 2 files");
  assert.equal(sh("cat caf*; tr -d '\\n' <huge.txt | wc -c"), "latin\n52428800");
});
