import assert from "node:assert/strict";
import { exec } from "node:child_process";
import { promisify } from "node:util";
import { audit, button, link, sees, sh, tick, visit } from "./browser.mjs";

await visit(async (open) => {
  const page = await open("/");
  await sees(page, "No workspaces yet");
  sh(`echo one >"$(wsfs fork one)/README"; echo two >"$(wsfs fork two)/README"; wsfs fork child --from one
    wsfs comment two 'look'; ! wsfs run two -- sh -c 'exit 3'`);
  const card = (name) => page.getByRole("listitem").filter({ has: page.getByRole("heading", { name, exact: true }) });
  await sees(card("two"), "failed with 3");
  for (const fact of ["exit 3", "1 file changed", "1 open comment", "overlaps 2 others"]) await sees(card("two"), fact);
  assert.deepEqual(await page.getByRole("heading", { level: 3 }).allInnerTexts(), ["one", "child", "two"]);
  await sees(page.locator("section", { hasText: "Changed in more than one" }), "README");

  const asks = promisify(exec)(`wsfs run one --publish 0:80 --env no_proxy= -- \
    curl -s -w '%{http_code} ' -o /dev/null "http://$ADDRESS/yes" -o /dev/null "http://$ADDRESS/no"`);
  await sees(card("one"), "waiting for approval");
  const port = sh("wsfs list --json | jq '.[0].ports[0].port'");
  assert.equal(await link(page, `127.0.0.1:${port}`).getAttribute("href"), `http://127.0.0.1:${port}/`);
  await audit(page);
  await button(page, /Allow GET .*\/yes/).click();
  await button(page, /Deny GET .*\/no/).click();
  assert.equal((await asks).stdout, "200 403 ");

  sh(`. ./.env; LEAK=$API_TOKEN wsfs try fix -n 2 --env LEAK --check 'echo checked $(cat n); grep -q 2 n' -- \
    sh -c 'echo "said $WSFS_INDEX $LEAK"; echo $WSFS_INDEX >n'`);
  await link(page, "fix: 2 attempts").click();
  await sees(card("1. fix-2"), "check passed");
  await sees(card("2. fix-1"), "check failed");
  await sees(card("2. fix-1"), "said 1 [redacted]");
  await sees(card("1. fix-2"), "checked 2");
  await audit(page);
  await tick(page, "Compare fix-1");
  await tick(page, "Compare fix-2");
  await button(page, "Compare the two").click();
  await sees(page.locator(".removed"), "1");
  await page.reload();
  await sees(page.locator(".added"), "2");
  await page.keyboard.press("?");
  await audit(page);
});
