import assert from "node:assert/strict";
import { audit, button, link, pressed, sees, serve, sh, visit } from "./browser.mjs";

await visit(async (open, server) => {
  const first = await open("/w/a?file=one");
  const second = await open("/w/a?file=one");
  await sees(second, "3 changes undecided");
  await button(first, "Accept file").click();
  await pressed(second, "Accept hunk 1");
  await button(second, "Reject file").click();
  await pressed(first, "Reject hunk 1");
  await second.close();

  sh("wsfs merge a -- two");
  await sees(first, "merged or updated since");
  await button(first, "Accept file").click();
  await sees(first.getByRole("alert"), "look at it again");
  await button(first, "Show the latest").click();
  await first.getByRole("heading", { name: "2 files" }).waitFor();
  await pressed(first, "Reject file");
  await sees(first, "1 change undecided");

  sh("kill -9 $(wsfs doctor --json | jq .daemon_pid)");
  await sees(first, "no longer holds the instant");
  await button(first, "Show the latest").click();
  await pressed(first, "Reject file");

  const other = await open("/w/b");
  await sees(other, "Nothing to review");
  sh("wsfs rm b");
  await sees(other, "There is no such workspace");
  await audit(other);
  await other.close();

  await link(first, "three").click();
  await button(first, "Accept file").click();
  await pressed(first, "Accept file");
  await server.stop();
  await sees(first, "The server has stopped");
  await button(first, "Reject file").click();
  await sees(first, "The server did not answer");
  await pressed(first, "Accept file");
  const next = await serve("--port", new URL(server.url).port, "a");
  try {
    await sees(first, "no valid token");
    await first.goto(next.url);
    await link(first, /one rejected/).waitFor();
    await link(first, /three accepted/).waitFor();
    assert.equal(sh("git status --porcelain"), "?? two");
  } finally {
    await next.stop();
  }
});
