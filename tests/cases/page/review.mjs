import assert from "node:assert/strict";
import { audit, button, dialog, link, openFile, pressed, sees, sh, tick, visit } from "./browser.mjs";

await visit(async (open) => {
  const page = await open("/w/a");
  await sees(page, "changes undecided");
  assert.ok(!page.url().includes("token"), "the token stays in the address");

  await openFile(page, "code.js");
  const hunk = page.getByRole("group", { name: "Hunk 1 of 2" });
  await sees(hunk, "Edit code.js");
  await sees(hunk, "Renew the values");
  await page.locator(".added .hljs-keyword").first().waitFor();
  assert.deepEqual(await page.locator(".word").allInnerTexts(), Array(3).fill(["old", "new"]).flat());
  assert.equal(await page.getByText("value20").count(), 0);
  await button(page, "Show 25 unchanged lines").click();
  await sees(page, "value20");
  await audit(page);
  await page.keyboard.press("t");
  await sees(page.locator(".line.split", { hasText: '"old 5"' }), "new");

  // By keys alone: split the first hunk, take half of it, and take the last.
  for (const key of "syny") await page.keyboard.press(key);
  await page.getByRole("heading", { name: "src/moved.txt" }).waitFor();
  await sees(page, "Renamed from moved.txt");
  await page.keyboard.press("a");
  await sees(page, "Made executable");
  await page.keyboard.press("v");
  await link(page, /tool.sh viewed/).waitFor();
  await page.goBack();
  await pressed(page, "Accept file");
  await page.goBack();
  await page.reload();
  await pressed(page, "Reject hunk 2");
  await link(page, /tool.sh viewed/).waitFor();
  assert.match(sh("! wsfs merge a -- src/code.js 2>&1"), /rejected in a review/);

  await openFile(page, "logo.svg");
  await sees(page, "30 × 20");
  await sees(page, "40 × 20");
  await openFile(page, "data.bin");
  await sees(page, "After: 6 bytes");
  await openFile(page, "package-lock.json");
  await button(page, "Show its diff").click();
  await sees(page, "lockfileVersion");
  await openFile(page, "README");
  await button(page, "Show the conflict").click();
  await sees(page, "<<<<<<< the repository");
  await audit(page);
  await openFile(page, ".envrc");
  await sees(page.locator(".banner"), "held");

  sh('cd "$(wsfs path a)"; echo late >late.txt; sed -i 40s/new/later/ src/code.js');
  await sees(page, "The agent has changed 2 files since");
  await page.keyboard.press("m");
  await button(page, "Accept the undecided").click();
  await sees(dialog(page), "1 rejected, 0 undecided");
  await button(page, "Merge now").click();
  await sees(page, "Nothing was changed");
  assert.equal(sh("git status --porcelain"), " M README");
  await audit(page);
  await tick(dialog(page), "Approve .envrc");
  await tick(dialog(page), "Write both sides");
  await button(page, "Merge now").click();
  await sees(page, "Merged:");
  assert.equal(sh("grep -n -o 'new\\|later' src/code.js | xargs"), "5:new 40:new");
  assert.match(sh("test ! -e late.txt -a -x tool.sh -a -e src/moved.txt -a -e .envrc; cat README"), /person\n=+\nagent/);
  await page.getByRole("heading", { name: "2 files" }).waitFor();

  await button(page, "Take it back…").click();
  await sees(dialog(page), "src/code.js");
  await button(page, "Take the merge back").click();
  await sees(page, "The merge is taken back");
  assert.equal(sh("git status --porcelain; cat README"), " M README\nperson");

  await openFile(page, "late.txt");
  await button(page, "Accept file").click();
  await button(page, "Merge…").click();
  await page.getByRole("radio", { name: "Onto a branch" }).check();
  await page.getByLabel("Branch", { exact: true }).fill("from-page");
  await button(page, "Make the branch").click();
  await sees(page, "Put 1 commit on the branch from-page");
  assert.equal(sh("git diff --name-only main from-page"), "late.txt");
});
