import assert from "node:assert/strict";
import { connect, steps } from "./client.mjs";

const [agent, other] = [await connect(), await connect()];
const workspace = "fix";
assert.deepEqual(await agent.tools(), [
  ...["fork", "list", "read_file", "write_file", "edit_file", "search"],
  ...["run", "snapshot", "restore", "diff", "log"],
  ...["start", "read_output", "stop", "comments", "reply"],
]);

await agent.ok("fork", { name: workspace });
const env = await agent.ok("read_file", { workspace, path: ".env" });
assert(env.startsWith("API_KEY=") && !env.includes(process.env.KEY));
await agent.refused("run", { workspace, command: "sh test.sh" }, /\[exit status 1\]$/);
assert.equal(await agent.ok("search", { workspace, pattern: "1 - ." }), "add.sh:1:echo $(($1 - $2))\n");

const file = { workspace, path: "add.sh" };
const fix = { ...file, old_text: " - ", new_text: " + " };
const before = await agent.ok("read_file", file);
await other.ok("write_file", { ...file, content: `# Adds.\n${before}` });
await agent.refused("edit_file", fix, /changed since you read it.*read it again/);
await agent.refused("write_file", { ...file, content: "" }, /read it again/);
assert.equal(await agent.ok("read_file", file), `# Adds.\n${before}`);
await agent.ok("edit_file", fix);
assert.equal(await agent.ok("run", { workspace, command: "sh test.sh" }), "passed\n[exit status 0]");

assert.equal(await agent.ok("snapshot", { workspace, label: "green" }), "fix@green");
await agent.ok("run", { workspace, command: "rm add.sh; rm README" });
assert.match(await agent.ok("diff", { workspace: "fix@green", other: "fix", stat: true }), /README/);
await agent.ok("restore", { workspace, point: "green" });

const diff = await agent.ok("diff", { workspace });
assert(diff.endsWith("-echo $(($1 - $2))\n+# Adds.\n+echo $(($1 + $2))\n"), diff);
assert.equal(await agent.ok("diff", { workspace, paths: ["src"] }), "No changes\n");
assert.match(await agent.ok("log", { workspace, paths: ["README"] }), /rm add.sh; rm README/);
assert.deepEqual(JSON.parse(await agent.ok("list"))[0].snapshots, ["green"]);

// Each call that names the workspace is one step.
const journal = steps(workspace).map((step) => [step.command.split(" ")[1], ...step.paths].join(" "));
assert.deepEqual(journal, [
  ...["fork", "read_file", "run", "search", "read_file", "write_file add.sh", "edit_file"],
  ...["write_file", "read_file", "edit_file add.sh", "run", "snapshot", "run README add.sh", "diff"],
  ...["restore README add.sh", "diff", "diff", "log"],
]);
await Promise.all([agent.close(), other.close()]);
