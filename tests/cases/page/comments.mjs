import assert from "node:assert/strict";
import { audit, button, dialog, link, openFile, sees, sh, tick, visit } from "./browser.mjs";

await visit(async (open) => {
  const page = await open("/w/a");
  await tick(page, "Viewed");
  await openFile(page, "fresh.txt");
  await tick(page, "Viewed");
  await openFile(page, "a.txt");
  await tick(page, "Viewed");
  await button(page, "Comment on line 4").click();
  await page.keyboard.type("any louder?");
  await page.reload();
  await button(page, "Comment on line 4").click();
  await button(page, "Comment on line 5").click({ modifiers: ["Shift"] });
  await page.getByRole("textbox").press("Control+Enter");
  await sees(page.locator(".said"), "any louder?");
  assert.equal(sh(`wsfs comments --json | jq -c '.[] | [.path, .line, .end_line]'`), '["src/a.txt",4,5]');

  await button(page, "Comments (1)").click();
  await audit(page);
  await button(page, "Send 1 comment to the agent").click();
  await sees(dialog(page), "now runs again");
  await sees(dialog(page), "<b>Now it shouts.</b>");
  assert.match(sh('cat "$(wsfs path a)/build/prompt"'), /src\/a.txt:4-5[^]*any louder/);
  await page.keyboard.press("Escape");

  await button(page, "Show the latest").click();
  await tick(page, "Only new since my last review (2)");
  assert.equal(await link(page, "README").count(), 0);
  await sees(page, "FIVE");
  await button(page, "Seen before: show").waitFor();
  assert.equal(await page.locator(".added", { hasText: "thirty" }).count(), 0);
  await audit(page);
  await button(page, "Resolve").click();
  await button(page, "Comments").waitFor();
  assert.equal(sh("wsfs comments --json"), "[]");
  await openFile(page, "fresh.txt");
  await sees(page, "appended");
  assert.equal(await page.locator(".code.added").count(), 1);
});
