import assert from "node:assert/strict";
import { audit, button, dialog, link, sees, sh, visit } from "./browser.mjs";

const files = (name) => sh(`cd "$(wsfs path ${name})"; echo *.txt`);

await visit(async (open) => {
  const page = await open("/w/a/timeline");
  const replies = [];
  // The text of a reply that the page never reads to its end would never come.
  page.on("requestfinished", (request) => replies.push(request.response().then((reply) => reply.text()).catch(String)));
  await link(page, "1 refused").click();
  await sees(page.getByRole("region", { name: "What it was" }), "GET refused.example");
  await link(page, "Turn 1 Write two notes").first().click();
  await link(page, "added first.txt").waitFor();
  await link(page, "added second.txt").waitFor();
  await link(page, "3 Write second").click();
  await sees(page.locator(".added"), "second");
  await page.keyboard.press("J");
  await sees(page.locator(".added"), "first");
  await audit(page);

  await button(page, "Undo…").click();
  await sees(dialog(page), "first.txt");
  assert.equal(files("a"), "first.txt second.txt");
  await button(page, /Undo step/).click();
  await sees(page, "1 file changed, as step");
  assert.equal(files("a"), "second.txt");
  await link(page, "wsfs undo").waitFor();
  await button(page, "Restore to here…").click();
  await button(page, "Restore").click();
  await sees(page, "2 files changed, as step");
  assert.equal(files("a"), "first.txt");

  await link(page, "3 Write second").click();
  await button(page, "Fork from here…").click();
  await page.getByLabel("Name").fill("a b");
  await button(page, "Fork").click();
  await sees(dialog(page), "not a valid workspace name");
  await page.getByLabel("Name").fill("b");
  await page.keyboard.press("Enter");
  await sees(page, "Made the workspace");
  assert.equal(files("b"), "first.txt second.txt");

  // More steps than one page holds, and a value that the agent got elsewhere.
  sh(`set -m; cd "$(wsfs path a)"; for i in $(seq 105); do touch "src/$i"; done; cp <(echo "$SECRET") "got-$SECRET"; true`);
  await button(page, "Earlier steps").click();
  await page.getByRole("navigation", { name: "Steps" }).evaluate((list) => list.scrollTo(0, 0));
  await link(page, "got-[redacted]").click();
  await sees(page.locator(".added"), "[redacted]");
  await page.keyboard.press("1");
  await link(page, "got-[redacted]").click();
  await sees(page, "Rotate it");

  await page.keyboard.press("3");
  const item = (wanted) => page.getByRole("listitem").filter({ hasText: wanted }).last();
  await sees(item(".vault_pass"), "hidden");
  await sees(item("API_TOKEN"), "masked");
  await sees(item("config.yml"), "readable");
  await audit(page);
  const heard = (await Promise.all(replies)).join();
  assert.ok(heard.includes("got-[redacted]") && heard.includes("API_TOKEN"), "the replies were not heard");
  assert.ok(!heard.includes(process.env.SECRET), "a reply holds the secret");
  for (const subject of [".vault_pass", "API_TOKEN", "config.yml"]) sh(await item(subject).locator("code").innerText());
  assert.equal(sh('cd "$(wsfs fork c)"; grep -lF -e "$SECRET" -e winter .env .vault_pass config.yml | xargs'), ".env .vault_pass");
});
