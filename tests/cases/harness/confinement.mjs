import assert from "node:assert/strict";
import { connect, wsfs } from "./client.mjs";

wsfs("fork", "old");
wsfs("fork", "other", "--from", "old");
wsfs("rm", "old");
wsfs("fork", "mine", "--writable", "src/**");
wsfs("fork", "frozen", "--read-only");

const agent = await connect("--workspace", "mine");
await agent.ok("fork", { name: "child" });
await agent.ok("fork", { name: "grandchild", from: "child@base" });
// Taking the name of its parent does not adopt a workspace.
await agent.ok("fork", { name: "old" });
const names = JSON.parse(await agent.ok("list")).map((workspace) => workspace.name);
assert.deepEqual(names, ["mine", "child", "grandchild", "old"]);

const workspace = "other";
const calls = [
  ["fork", { name: "x", from: "other@base" }],
  ["read_file", { workspace, path: "README" }],
  ["write_file", { workspace, path: "x", content: "" }],
  ["edit_file", { workspace, path: "README", old_text: "h", new_text: "" }],
  ["run", { workspace, command: "true" }],
  ["restore", { workspace, point: "base" }],
  ["diff", { other: workspace }],
  ["reply", { workspace, id: "5f3a09c1", text: "x" }],
  ...["search", "snapshot", "diff", "log", "comments"].map((tool) => [tool, { workspace }]),
];
for (const [tool, args] of calls) await agent.refused(tool, args, /no workspace 'other' among/);
await agent.refused("diff", { other: "--all" }, /name/);
await agent.refused("fork", { name: "../x" }, /name/);
await agent.refused("fork", { name: "child" }, /already/);
await agent.refused("restore", { point: "missing" }, /missing/);

await agent.ok("write_file", { workspace: "grandchild", path: "src/new", content: "x" });
await agent.refused("write_file", { workspace: "grandchild", path: "new", content: "" }, /src\/\*\*/);

const free = await connect();
await free.ok("fork", { name: "thawed", from: "frozen" });
await free.refused("write_file", { workspace: "thawed", path: "README", content: "" }, /read-only/);

const reader = await connect("--read-only");
assert.deepEqual(await reader.tools(), ["list", "read_file", "search", "diff", "log", "comments"]);
assert.equal(await reader.ok("read_file", { workspace, path: "README" }), "hello\n");
for (const tool of ["fork", "write_file", "edit_file", "run", "snapshot", "restore", "reply"])
  await assert.rejects(reader.call(tool, { workspace }), /Unknown tool/);
await Promise.all([agent.close(), free.close(), reader.close()]);
